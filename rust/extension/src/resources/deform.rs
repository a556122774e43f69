use godot::prelude::*;
use splineworks_layers::DeformLayer;
use splineworks_path::Result;

use super::SplineTemplate;
use super::layer::spline_layer;
use crate::inspected::EmitsChanged;
use crate::slider::{SlideState, Slider};
use crate::sources::Sources;
use crate::workers::locked;

spline_layer! {
    /// A layer that bends one model along the path.
    ///
    /// The model is stretched from `from_ratio` to `to_ratio`, and is cut across wherever the curve needs it.
    pub struct SplineDeform {
        /// The model: a `SplineTemplate`, a `Mesh` or a `PackedScene`.
        #[export]
        template: Option<Gd<Resource>> = None => (hint = RESOURCE_TYPE, hint_string = "SplineTemplate,Mesh,PackedScene"),
        /// Moves the model along by this fraction of the path's length. It wraps round a loop, and carries
        /// straight on past the ends of an open path.
        #[export(range = (-1.0, 1.0, 0.001, or_greater, or_less))]
        slide: f64 = 0.0,
    }
    state {
        pub slider: Slider,
    }
}

impl SplineDeform {
    fn edited(&mut self, property: &str, differs: bool) {
        let is_moving = property == "slide";
        let mut state = locked(&self.slider);
        *state = SlideState { slide: self.slide, edits: state.edits + u64::from(!is_moving), is_moving };
        drop(state);
        EmitsChanged::edited(self, property, differs);
        locked(&self.slider).is_moving = false;
    }

    fn kind(&self, sources: &mut Sources) -> Result<DeformLayer> {
        let template = SplineTemplate::read("template", self.template.as_ref(), sources);
        Ok(DeformLayer { template, slide: self.slide })
    }
}
