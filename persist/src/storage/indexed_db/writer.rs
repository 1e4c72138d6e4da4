//! The task that brings the database up to date with the files in memory.

use std::mem::take;
use std::sync::{Arc, Mutex};

use futures_channel::{mpsc, oneshot};

use super::database::{Change, Database};
use super::{Files, State};
use crate::storage::lock;
use crate::{ErrorKind, Result};

/// Runs until the last handle is gone and its changes are stored.
pub(super) async fn run(
    mut database: Database,
    mut stored: Files,
    state: Arc<Mutex<State>>,
    mut calls: mpsc::UnboundedReceiver<()>,
) {
    while calls.recv().await.is_ok() {
        let (wanted, mut waiting) = {
            let mut state = lock(&state);
            (state.files.clone(), take(&mut state.waiting))
        };
        match database.write(&changes(&stored, &wanted)).await {
            Ok(()) => stored = wanted,
            Err(error) => {
                if error.kind() == ErrorKind::Conflict
                    && let Ok(files) = database.read().await
                {
                    stored = files;
                }
                // Later changes rest on the failed ones: the deletion of an old save, for one.
                let mut state = lock(&state);
                state.files = stored.clone();
                state.unreported = Some(error);
                waiting.append(&mut state.waiting);
            }
        }
        report(&mut lock(&state), waiting);
    }
}

fn changes<'a>(stored: &'a Files, wanted: &'a Files) -> Vec<Change<'a>> {
    let deleted = stored.keys().filter(|name| !wanted.contains_key(*name));
    let written = wanted
        .iter()
        .filter(|(name, file)| stored.get(*name).is_none_or(|old| !Arc::ptr_eq(old, file)));
    let deleted = deleted.map(|name| Change { name, file: None });
    deleted.chain(written.map(|(name, file)| Change { name, file: Some(file) })).collect()
}

fn report(state: &mut State, waiting: Vec<oneshot::Sender<Result<()>>>) {
    let outcome = state.unreported.clone().map_or(Ok(()), Err);
    for waiter in waiting {
        if waiter.send(outcome.clone()).is_ok() {
            state.unreported = None;
        }
    }
}
