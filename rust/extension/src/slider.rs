//! A layer's `slide`, which splines follow without reading their whole style again.

use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, Copy, Default)]
pub struct Notch {
    pub slide: f64,
    /// Counts the layer's other edits.
    pub edits: u64,
    /// The layer is announcing a new slide.
    pub is_moving: bool,
}

/// The layer writes it, and splines read it.
#[derive(Clone, Default)]
pub struct Slider(Arc<Mutex<Notch>>);

impl Slider {
    pub fn get(&self) -> Notch {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn edit(&self, edit: impl FnOnce(&mut Notch)) {
        edit(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner));
    }
}
