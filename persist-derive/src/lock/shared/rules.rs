// What may not change between a released type and today's, and how to say so.

use super::entry::{Content, Entry, Member};
use super::placeholder::placeholder;

/// A place in today's type: no slot for the type itself, one for a struct's field or a variant,
/// and two for a variant's field.
pub type Place = Vec<usize>;

/// A change that would break old saves.
pub struct Breach {
    pub place: Place,
    pub message: String,
}

/// A field whose type the caller has to compare, which text alone cannot do.
pub struct TypeCheck {
    pub place: Place,
    /// The type as it was released.
    pub released: String,
    /// What is wrong if today's type is a wider one. Nothing is, in a new version.
    pub if_wider: Option<String>,
    /// What is wrong if today's type is another one.
    pub if_other: String,
}

#[derive(Default)]
pub struct Findings {
    pub breaches: Vec<Breach>,
    pub type_checks: Vec<TypeCheck>,
}

pub fn compare(released: &Entry, current: &Entry) -> Findings {
    let mut comparison = Comparison { released, current, findings: Findings::default() };
    comparison.whole_type();
    comparison.findings
}

struct Comparison<'a> {
    released: &'a Entry,
    current: &'a Entry,
    findings: Findings,
}

/// The fields or variants that are being compared.
struct Siblings<'a> {
    released: &'a [Member],
    current: &'a [Member],
    /// The place and the name of the type or variant that has them.
    place: Place,
    owner: String,
}

impl Siblings<'_> {
    fn place_of(&self, slot: usize) -> Place {
        self.place.iter().copied().chain([slot]).collect()
    }

    /// What was released in `slot`, as the opening of a message.
    fn release(&self, slot: usize) -> String {
        let (old, owner) = (&self.released[slot], &self.owner);
        let name = &old.name;
        let member = match &old.content {
            Content::Field { ty, parent: false } => format!("`{name}: {ty}`"),
            Content::Field { ty, parent: true } => format!("the parent `{name}: {ty}`"),
            Content::Variant(_) => format!("the variant `{name}`"),
        };
        let retired = old.until.map(|until| format!(", retired in version {until}"));
        format!("{owner} was released with {member} in slot {slot}{}", retired.unwrap_or_default())
    }
}

/// A retyped field shares its name with a placeholder, so `since` is part of what a member is.
fn is_same(old: &Member, new: &Member) -> bool {
    new.answers_to(&old.name) && new.since == old.since
}

impl Comparison<'_> {
    fn breach(&mut self, place: Place, message: String) {
        self.findings.breaches.push(Breach { place, message });
    }

    fn is_bumped(&self) -> bool {
        self.current.version > self.released.version
    }

    /// The version in which a change can be made.
    fn next_version(&self) -> u32 {
        self.current.version.max(self.released.version + 1)
    }

    fn whole_type(&mut self) {
        let Entry { name, version, was, is_enum, members, .. } = self.released;
        for was in was.iter().filter(|was| !self.current.answers_to(was)) {
            let fix = format!("put back `#[persist(was = {was:?})]`");
            self.breach(Place::new(), format!("{name} was once released as {was}; {fix}"));
        }
        if self.current.version < *version {
            let message = format!(
                "{name} was released at version {version}, and a version never goes down; \
                 write `#[persist(version = {version})]`"
            );
            return self.breach(Place::new(), message);
        }
        if self.current.is_enum != *is_enum {
            let kind = if *is_enum { "an enum" } else { "a struct" };
            let message = format!(
                "{name} was released as {kind}, and its saves load as nothing else; keep it, \
                 and give the new type a `#[persist(name = \"..\")]` of its own"
            );
            return self.breach(Place::new(), message);
        }
        let (place, owner) = (Place::new(), name.clone());
        self.members(&Siblings { released: members, current: &self.current.members, place, owner });
    }

    fn members(&mut self, siblings: &Siblings) {
        for (slot, old) in siblings.released.iter().enumerate() {
            let occupant = siblings.current.get(slot);
            let is_released = |new: &Member| siblings.released.iter().any(|old| is_same(old, new));
            let moved_to = siblings.current.iter().position(|new| is_same(old, new));
            match (occupant, moved_to) {
                (Some(new), _) if is_same(old, new) => self.kept(siblings, slot),
                // After the next two every later slot differs too, which is not worth saying.
                (Some(new), Some(other)) if is_released(new) => {
                    return self.reordered(siblings, slot, other);
                }
                (Some(_), Some(_)) => return self.inserted(siblings, slot),
                (Some(new), None) if !is_released(new) && new.answers_to(&old.name) => {
                    self.wrong_since(siblings, slot);
                }
                (Some(new), None) if !is_released(new) && old.until.is_some() => {
                    self.placeholder_replaced(siblings, slot);
                }
                (Some(new), None) if !is_released(new) && new.since == old.since => {
                    self.renamed(siblings, slot);
                }
                _ => return self.removed(siblings, slot),
            }
        }
        for slot in siblings.released.len()..siblings.current.len() {
            self.appended(siblings, slot);
        }
    }

    fn reordered(&mut self, siblings: &Siblings, slot: usize, other: usize) {
        let message = format!(
            "{}, and now it stands in slot {other}. Restore the order; \
             `#[persist(slot = {slot})]` on it keeps it in place",
            siblings.release(slot)
        );
        self.breach(siblings.place_of(other), message);
    }

    fn inserted(&mut self, siblings: &Siblings, slot: usize) {
        let (name, next) = (&siblings.current[slot].name, self.next_version());
        let message = format!(
            "{}, and now `{name}` is inserted there. Move `{name}` to the end, with \
             `#[persist(since = {next})]`, and write `#[persist(version = {next})]` on the type",
            siblings.release(slot)
        );
        self.breach(siblings.place_of(slot), message);
    }

    fn renamed(&mut self, siblings: &Siblings, slot: usize) {
        let (old, new) = (&siblings.released[slot].name, &siblings.current[slot].name);
        let message = format!(
            "{}, and now `{new}` stands there. If it is renamed, add `#[persist(was = {old:?})]`. \
             If `{new}` is new, append it and {}",
            siblings.release(slot),
            self.retire(siblings, slot)
        );
        self.breach(siblings.place_of(slot), message);
    }

    fn removed(&mut self, siblings: &Siblings, slot: usize) {
        let (release, retire) = (siblings.release(slot), self.retire(siblings, slot));
        let message = match siblings.released[slot].until {
            Some(_) => {
                format!("{release}, and now its placeholder is gone. To mend that, {retire}")
            }
            None => format!("{release}, and now it is gone. To remove it, {retire}"),
        };
        self.breach(siblings.place.clone(), message);
    }

    fn placeholder_replaced(&mut self, siblings: &Siblings, slot: usize) {
        let (release, retire) = (siblings.release(slot), self.retire(siblings, slot));
        let new = &siblings.current[slot];
        let message = match new.until {
            Some(_) => self.placeholder_differs(siblings, slot),
            None => format!(
                "{release}, and now `{}` reuses the slot. Append it as a new member, and {retire}",
                new.name
            ),
        };
        self.breach(siblings.place_of(slot), message);
    }

    fn placeholder_differs(&self, siblings: &Siblings, slot: usize) -> String {
        let (release, retire) = (siblings.release(slot), self.retire(siblings, slot));
        format!("{release}, and its placeholder differs. To mend that, {retire}")
    }

    fn wrong_since(&mut self, siblings: &Siblings, slot: usize) {
        let (old, new) = (&siblings.released[slot], &siblings.current[slot]);
        if old.until.is_some() {
            return self.placeholder_replaced(siblings, slot);
        }
        let message = format!(
            "{0} since version {1}, and now it says version {2}. Write `since = {1}`. \
             To replace it with a new member, {3}",
            siblings.release(slot),
            old.since,
            new.since,
            self.retire(siblings, slot)
        );
        self.breach(siblings.place_of(slot), message);
    }

    fn appended(&mut self, siblings: &Siblings, slot: usize) {
        let (new, version, next) =
            (&siblings.current[slot], self.released.version, self.next_version());
        if new.since > version {
            return;
        }
        let bump = format!(", and `#[persist(version = {next})]` on the type");
        let message = format!(
            "{} was released at version {version} without `{}`. \
             Write `#[persist(since = {next})]` on it{}",
            siblings.owner,
            new.name,
            if self.is_bumped() { "" } else { &bump }
        );
        self.breach(siblings.place_of(slot), message);
    }

    /// Compares a member that is still in its slot.
    fn kept(&mut self, siblings: &Siblings, slot: usize) {
        let (old, new) = (&siblings.released[slot], &siblings.current[slot]);
        for was in old.was.iter().filter(|was| !new.answers_to(was)) {
            let fix = format!("Put back `was = {was:?}`");
            let message = format!("{}, once named `{was}`. {fix}", siblings.release(slot));
            self.breach(siblings.place_of(slot), message);
        }
        match (old.until, new.until) {
            (Some(_), _) if old.until != new.until => {
                return self.placeholder_replaced(siblings, slot);
            }
            (None, Some(until)) if until <= self.released.version => {
                let (release, version) = (siblings.release(slot), self.released.version);
                let retire = self.retire(siblings, slot);
                let message = format!("{release}, still there in version {version}. So {retire}");
                self.breach(siblings.place_of(slot), message);
            }
            _ => {}
        }
        match (&old.content, &new.content) {
            (Content::Variant(released), Content::Variant(current)) => {
                let (place, owner) =
                    (siblings.place_of(slot), format!("{}::{}", siblings.owner, old.name));
                let mut inner = Comparison { findings: Findings::default(), ..*self };
                inner.members(&Siblings { released, current, place, owner });
                let Findings { mut breaches, mut type_checks } = inner.findings;
                // A retired variant can no longer evolve, so the only fix is to put it back.
                if old.until.is_some() {
                    let message = self.placeholder_differs(siblings, slot);
                    breaches.iter_mut().for_each(|breach| breach.message.clone_from(&message));
                    type_checks.iter_mut().for_each(|check| check.if_other.clone_from(&message));
                }
                self.findings.breaches.extend(breaches);
                self.findings.type_checks.extend(type_checks);
            }
            (Content::Field { ty, parent }, Content::Field { parent: is_parent, .. }) => {
                if parent != is_parent && new.until.is_none() && !self.is_bumped() {
                    self.parenthood_changed(siblings, slot, *parent);
                }
                self.check_type(siblings, slot, ty);
            }
            _ => unreachable!("both types are structs, or both are enums"),
        }
    }

    fn parenthood_changed(&mut self, siblings: &Siblings, slot: usize, was_parent: bool) {
        let (now, undo) = if was_parent { ("no", "Put back") } else { ("a", "Remove") };
        let message = format!(
            "{}, and now it is {now} parent. {undo} `#[persist(parent)]`, \
             or write `#[persist(version = {})]` on the type",
            siblings.release(slot),
            self.next_version()
        );
        self.breach(siblings.place_of(slot), message);
    }

    fn check_type(&mut self, siblings: &Siblings, slot: usize, ty: &str) {
        let (release, next) = (siblings.release(slot), self.next_version());
        let retire = self.retire(siblings, slot);
        let if_other = match siblings.current[slot].until {
            Some(_) => self.placeholder_differs(siblings, slot),
            None => format!(
                "{release}, and now it has another type. Move it to the end with \
                 `#[persist(since = {next})]`, convert it in `upgrade(to = {next}, with = ..)`, \
                 and {retire}{}",
                self.rename_hint(ty).unwrap_or_default()
            ),
        };
        let if_wider = (!self.is_bumped()).then(|| {
            format!(
                "{release}, and now it is wider. Write `#[persist(version = {next})]` on the type"
            )
        });
        let (place, released) = (siblings.place_of(slot), ty.to_owned());
        self.findings.type_checks.push(TypeCheck { place, released, if_wider, if_other });
    }

    /// A type of the same package that is renamed makes each field that holds it look retyped.
    fn rename_hint(&self, ty: &str) -> Option<String> {
        let (package, _) = self.released.name.split_once('.')?;
        let mut words = ty.split(['<', '>', '(', ')', '[', ']', ',', ';', ' ']);
        let name = words.find(|word| word.split_once('.').is_some_and(|it| it.0 == package))?;
        Some(format!(". If {name} is only renamed, add `#[persist(was = {name:?})]` to it instead"))
    }

    /// The advice that keeps the place of the member released in `slot`.
    fn retire(&self, siblings: &Siblings, slot: usize) -> String {
        let old = &siblings.released[slot];
        let until = old.until.unwrap_or(self.next_version());
        let mut attribute = placeholder(old, slot, until, 1);
        if matches!(old.content, Content::Variant(_)) && old.until.is_none() {
            attribute += &format!(", upgrade(to = {until}, with = ..)");
        }
        let (is_direct, needs_version) = (siblings.place.is_empty(), until > self.current.version);
        let advice = match (is_direct, needs_version) {
            (true, true) => format!("`#[persist(version = {until}, {attribute})]` on the type"),
            (true, false) => format!("`#[persist({attribute})]` on the type"),
            (false, true) => format!(
                "`#[persist({attribute})]` on the variant \
                 and `#[persist(version = {until})]` on the type"
            ),
            (false, false) => format!("`#[persist({attribute})]` on the variant"),
        };
        // The lock holds no expressions, and a step would read another value without this one.
        let may_have_default = old.since > 1 && matches!(old.content, Content::Field { .. });
        let reminder = ". If the field had a `default`, put that inside `retired(..)` too";
        format!("write {advice}{}", if may_have_default { reminder } else { "" })
    }
}
