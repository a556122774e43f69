//! The followers that move by themselves. The tree calls the first, and it moves them all: a notification for each
//! would cost more than the moving. For the main thread only.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::Arc;

use godot::classes::Engine;
use godot::prelude::*;
use splineworks_path::SegmentedPath;

use super::ride::Ride;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Frame,
    Physics,
}

/// A follower is in the tree for as long as it is listed.
type Entry = Rc<(RefCell<Gd<Node3D>>, Rc<Ride>)>;

thread_local! {
    /// A destructor would keep the library from being unloaded.
    static LISTS: ManuallyDrop<[RefCell<BTreeMap<InstanceId, Entry>>; 2]> =
        const { ManuallyDrop::new([RefCell::new(BTreeMap::new()), RefCell::new(BTreeMap::new())]) };
}

impl Step {
    pub fn add(self, node: Gd<Node3D>, ride: Rc<Ride>) {
        self.edit(|list| _ = list.insert(node.instance_id(), Rc::new((RefCell::new(node), ride))));
    }

    pub fn remove(self, follower: InstanceId) {
        self.edit(|list| _ = list.remove(&follower));
    }

    pub fn tick(self, seconds: f64) {
        let entries: Vec<Entry> = LISTS.with(|lists| lists[self as usize].borrow().values().cloned().collect());
        let mut known: Option<(InstanceId, Arc<SegmentedPath>)> = None;
        // A script that one move runs may take others off the list.
        for entry in entries.iter().filter(|entry| Rc::strong_count(entry) > 1) {
            let (node, ride) = (&mut *entry.0.borrow_mut(), &entry.1);
            let is_riding = node.can_process() && !ride.drive(node, seconds);
            let Some(spline) = ride.track().filter(|_| is_riding).map(|track| track.spline.id) else {
                continue;
            };
            if known.as_ref().is_none_or(|known| known.0 != spline) {
                known = ride.spline_path(node).map(|spline_path| (spline, spline_path));
            }
            known.iter().for_each(|(_, spline_path)| ride.advance(node, spline_path, seconds));
        }
    }

    fn edit(self, edit: impl FnOnce(&mut BTreeMap<InstanceId, Entry>)) {
        let [old, new] = LISTS.with(|lists| {
            let list = &mut *lists[self as usize].borrow_mut();
            let old = list.keys().next().copied();
            edit(list);
            [old, list.keys().next().copied()]
        });
        let Some(mut tree) = (old != new).then(|| Engine::singleton().get_main_loop()).flatten() else { return };
        let (signal, method) = [("process_frame", "_tick_frame"), ("physics_frame", "_tick_physics")][self as usize];
        let callable = |id| Some(Callable::from_object_method(&Gd::<Node>::try_from_instance_id(id).ok()?, method));
        old.and_then(callable).into_iter().for_each(|callable| tree.disconnect(signal, &callable));
        new.and_then(callable).into_iter().for_each(|callable| _ = tree.connect(signal, &callable));
    }
}
