//! The third stage: mistakes that show in the type alone, without the lock.

use std::collections::HashMap;

use crate::errors::Errors;
use crate::model::{Body, Model, Record, Slot, Variant};

pub fn check(model: &Model, errors: &mut Errors) {
    steps_lead_to_distinct_versions(model, errors);
    portable_has_a_role(model, errors);
    if let Body::Enum(variants) = &model.body {
        check_slots(model, &variants.iter().map(|v| &v.slot).collect::<Vec<_>>(), errors);
        for variant in variants {
            retired_variant_has_a_step(model, variant, errors);
            fields_live_within_their_variant(variant, errors);
        }
    }
    for (_, record) in model.records() {
        check_slots(model, &record.saved.iter().map(|f| &f.slot).collect::<Vec<_>>(), errors);
        parents_are_saved_as_themselves(record, errors);
        if model.packed {
            packed_fields_stay_unborrowed(record, errors);
        }
    }
}

fn check_slots(model: &Model, slots: &[&Slot], errors: &mut Errors) {
    for slot in slots {
        stands_in_its_stated_slot(slot, slots, errors);
        lives_within_the_versions(model, slot, errors);
    }
    since_never_goes_backwards(slots, errors);
    names_are_distinct(slots, errors);
}

fn steps_lead_to_distinct_versions(model: &Model, errors: &mut Errors) {
    let mut previous = 1;
    for step in &model.options.steps {
        let to = step.to.value;
        if to == 1 {
            errors.at(&step.to, "no version comes before 1; the first step has `to = 2`");
        } else if to == previous {
            errors.at(&step.to, format!("two steps lead to version {to}; merge them into one"));
        } else if to > model.version {
            errors.at(&step.to, beyond_the_version(model, to));
        }
        previous = to;
    }
}

fn beyond_the_version(model: &Model, version: u32) -> String {
    format!(
        "`{}` is only at version {}; write `#[persist(version = {version})]` on it",
        model.ident, model.version
    )
}

fn portable_has_a_role(model: &Model, errors: &mut Errors) {
    if let (Some(portable), None) = (&model.options.portable, &model.options.role) {
        errors.at(portable, "`portable` goes with `component` or `resource`; add one of them");
    }
}

fn stands_in_its_stated_slot(slot: &Slot, slots: &[&Slot], errors: &mut Errors) {
    let Some(stated) = &slot.history.slot else { return };
    if stated.value == slot.number || slot.until.is_some() {
        return;
    }
    let (name, number, wanted) = (&slot.name, slot.number, stated.value);
    let claimant = slots
        .get(wanted as usize)
        .filter(|other| other.history.slot.as_ref().is_some_and(|claim| claim.value == wanted));
    let message = match claimant {
        Some(other) => format!(
            "`{name}` and `{}` both claim slot {wanted}, and a slot is never shared or reused; \
             `{name}` stands in slot {number}, so write `slot = {number}`",
            other.name
        ),
        None => format!(
            "`{name}` states slot {wanted} but stands in slot {number}; move it back, \
             or keep a removed member's place with `retired(slot = N, ..)`"
        ),
    };
    errors.at(stated, message);
}

fn lives_within_the_versions(model: &Model, slot: &Slot, errors: &mut Errors) {
    for stated in slot.history.since.iter().chain(&slot.until) {
        if stated.value > model.version {
            errors.at(stated, beyond_the_version(model, stated.value));
        }
    }
    if let Some(until) = slot.until.as_ref().filter(|until| until.value <= slot.since) {
        let message = format!(
            "`until` is the first version without `{}`, so it must be later than version {}",
            slot.name, slot.since
        );
        errors.at(until, message);
    }
}

fn since_never_goes_backwards(slots: &[&Slot], errors: &mut Errors) {
    for pair in slots.windows(2) {
        let (before, slot) = (pair[0], pair[1]);
        if slot.since < before.since {
            let message = format!(
                "`{0}` (since version {1}) stands after `{2}` (since version {3}); \
                 new members go at the end, so move `{2}` down, or give `{0}` `since = {3}`",
                slot.name, slot.since, before.name, before.since
            );
            errors.at(&slot.tokens, message);
        }
    }
}

/// A name may come back in a new slot, as a retyped field's does, but not while it is in use.
fn names_are_distinct(slots: &[&Slot], errors: &mut Errors) {
    let mut holders: HashMap<&str, &Slot> = HashMap::new();
    for slot in slots {
        let Some(earlier) = holders.insert(&slot.name, slot) else { continue };
        if earlier.exists_at(slot.since) && (earlier.until.is_some() || slot.until.is_some()) {
            let fix = match &earlier.until {
                Some(until) => format!("give this one `since = {}`", until.value),
                None => "rename one, and add `was`".to_owned(),
            };
            let (name, version) = (&slot.name, slot.since);
            errors.at(&slot.tokens, format!("version {version} would have `{name}` twice; {fix}"));
        }
    }
}

fn retired_variant_has_a_step(model: &Model, variant: &Variant, errors: &mut Errors) {
    if let Some(until) = variant.slot.until.as_ref().filter(|u| !model.has_step_to(u.value)) {
        let message = format!(
            "old saves may hold `{}`; say what it becomes with \
             `#[persist(upgrade(to = {}, with = function))]`",
            variant.ident, until.value
        );
        errors.at(until, message);
    }
}

fn fields_live_within_their_variant(variant: &Variant, errors: &mut Errors) {
    let stated = variant.record.saved.iter().filter_map(|field| field.slot.history.since.as_ref());
    for since in stated.filter(|since| !variant.slot.exists_at(since.value)) {
        let message = format!(
            "`{}` does not exist in version {}; a field that came with it needs no `since`",
            variant.ident, since.value
        );
        errors.at(since, message);
    }
}

fn parents_are_saved_as_themselves(record: &Record, errors: &mut Errors) {
    let routed = record.saved.iter().filter(|field| field.route.is_some());
    for parent in routed.filter_map(|field| field.parent.as_ref()) {
        errors.at(parent, "a parent derives `Persist` itself; remove `serde`, `with` or `via`");
    }
}

fn packed_fields_stay_unborrowed(record: &Record, errors: &mut Errors) {
    let parents = record.saved.iter().filter(|field| field.parent.is_some());
    let kept = record.unsaved.iter().filter(|field| field.keep);
    for member in parents.filter_map(|f| f.live.as_ref()).chain(kept.map(|f| &f.live)) {
        errors.at(member, "`parent` and `keep` borrow the field; remove `packed` from the type");
    }
}
