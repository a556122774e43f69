//! A layer's `slide`, which splines follow without reading their whole style again.

use std::sync::{Arc, Mutex};

#[derive(Default)]
pub struct SlideState {
    pub slide: f64,
    /// Counts the layer's other edits.
    pub edits: u64,
    /// The layer is announcing a new slide.
    pub is_moving: bool,
}

/// Written by the layer, and read by the splines that use the layer.
pub type Slider = Arc<Mutex<SlideState>>;
