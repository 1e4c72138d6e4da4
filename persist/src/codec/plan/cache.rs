//! Keeps each type's layout and plans, so that a small value does not pay for them again.

use std::any::TypeId;
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock};

use super::Plan;
use crate::layout::{Layout, Shape};
use crate::{Persist, Result};

/// The chunks of one archive may have been written by a few different releases.
const OLDER_PLANS_KEPT: usize = 4;

/// What has been worked out for one type.
pub(crate) struct Known {
    pub layout: Arc<Layout>,
    pub plan: Arc<Plan>,
    shape: &'static Shape,
    older: Mutex<VecDeque<(Vec<u8>, Arc<Plan>)>>,
}

impl Known {
    pub fn of<Form: Persist<T>, T>() -> Result<Arc<Self>> {
        Self::lookup(typeid::of::<(Form, T)>(), Form::SHAPE)
    }

    fn lookup(id: TypeId, shape: &'static Shape) -> Result<Arc<Self>> {
        static TYPES: LazyLock<RwLock<HashMap<TypeId, Arc<Known>>>> =
            LazyLock::new(RwLock::default);
        if let Some(known) = TYPES.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
            return Ok(Arc::clone(known));
        }
        let layout = Arc::new(Layout::of(shape)?);
        let plan = Arc::new(Plan::typed(&layout, shape)?);
        let known = Arc::new(Self { layout, plan, shape, older: Mutex::default() });
        TYPES.write().unwrap_or_else(PoisonError::into_inner).insert(id, Arc::clone(&known));
        Ok(known)
    }

    /// The plan for reading this type from `stored`, or why it cannot be read.
    pub fn plan_for(&self, stored: &Layout) -> Result<Arc<Plan>> {
        if *stored == *self.layout {
            return Ok(Arc::clone(&self.plan));
        }
        let mut older = self.older.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, plan)) = older.iter().find(|(bytes, _)| bytes == stored.bytes()) {
            return Ok(Arc::clone(plan));
        }
        let plan = Arc::new(Plan::typed(stored, self.shape)?);
        older.truncate(OLDER_PLANS_KEPT - 1);
        older.push_front((stored.bytes().to_vec(), Arc::clone(&plan)));
        Ok(plan)
    }
}
