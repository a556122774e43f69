//! Keeps a node connected to a changing list of signals.

use std::cell::RefCell;

use godot::classes::object::ConnectFlags;
use godot::prelude::*;

/// An object's signal, and the node's method that it calls.
#[derive(Clone, Copy, PartialEq)]
pub struct Connection {
    pub source: InstanceId,
    pub signal: &'static str,
    pub method: &'static str,
}

#[derive(Default)]
pub struct Connections(RefCell<Vec<Connection>>);

impl Connections {
    /// Makes those that are new, and breaks those that are no longer wanted.
    pub fn set(&self, node: InstanceId, wanted: Vec<Connection>) {
        if *self.0.borrow() == wanted {
            return;
        }
        let old = self.0.replace(wanted.clone());
        let Ok(node) = Gd::<Object>::try_from_instance_id(node) else { return };
        for gone in old.iter().filter(|connection| !wanted.contains(connection)) {
            if let Ok(mut source) = Gd::<Object>::try_from_instance_id(gone.source) {
                source.disconnect(gone.signal, &node.callable(gone.method));
            }
        }
        // The engine counts them, since a node may have the same connection in two lists.
        for new in wanted.iter().filter(|connection| !old.contains(connection)) {
            if let Ok(mut source) = Gd::<Object>::try_from_instance_id(new.source) {
                source.connect_flags(new.signal, &node.callable(new.method), ConnectFlags::REFERENCE_COUNTED);
            }
        }
    }
}
