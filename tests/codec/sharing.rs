//! Recursive and very large types, whose columns serve many places.

use persist::Persist;

use crate::{assert_round_trips, convert};

#[derive(Persist, Debug, PartialEq, Clone)]
struct Tree<T> {
    value: T,
    label: String,
    left: Option<Box<Tree<T>>>,
    right: Option<Box<Tree<T>>>,
}

fn tree<T: From<u16>>(number: u16, levels: u32) -> Tree<T> {
    let child = |number| (levels > 1).then(|| Box::new(tree(number, levels - 1)));
    Tree {
        value: number.into(),
        label: number.to_string(),
        left: child(2 * number),
        right: child(2 * number + 1),
    }
}

#[test]
fn a_binary_tree_is_stored_in_few_columns() {
    assert_round_trips(tree::<u16>(1, 14));
    assert!(persist::to_vec(&tree::<u16>(1, 14)).unwrap().len() < 4 << 14);
}

#[test]
fn one_of_two_uses_of_a_recursive_type_may_widen() {
    let saved = vec![(tree::<u16>(1, 4), tree::<u16>(5, 3)); 2];
    assert_eq!(
        convert::<Vec<(Tree<u16>, Tree<u64>)>>(&saved).unwrap(),
        vec![(tree(1, 4), tree(5, 3)); 2]
    );
}

#[test]
fn a_retired_field_that_shared_columns_is_passed_over() {
    #[derive(Persist)]
    #[persist(name = "Forest")]
    struct Old {
        felled: Tree<u16>,
        standing: Tree<u16>,
    }
    #[derive(Persist)]
    #[persist(name = "Forest", version = 2, retired(slot = 0, field = felled, ty = Tree<u16>, until = 2))]
    struct New {
        standing: Tree<u16>,
    }
    let old = |number| Old { felled: tree(9, 3), standing: tree(number, 4) };
    let loaded: Vec<New> = convert(&vec![old(1), old(2)]).unwrap();
    assert!(loaded.into_iter().map(|forest| forest.standing).eq([tree(1, 4), tree(2, 4)]));
}

#[test]
fn a_type_that_doubles_at_each_level_stays_small() {
    macro_rules! doubling {
        ($last:ident) => {
            #[derive(Persist, Debug, PartialEq, Default)]
            struct $last(u8);
        };
        ($name:ident $next:ident $($rest:ident)*) => {
            #[derive(Persist, Debug, PartialEq, Default)]
            struct $name(Option<Box<$next>>, Option<Box<$next>>);
            doubling!($next $($rest)*);
        };
    }
    doubling!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z);
    assert_round_trips(A(Some(Box::new(B(None, Some(Box::default())))), Some(Box::default())));
}
