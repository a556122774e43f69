use godot::prelude::*;
use splineworks_layers::DeformLayer;
use splineworks_path::Result;

use super::SplineTemplate;
use super::layer::spline_layer;
use crate::inspected::EmitsChanged;
use crate::slider::{Notch, Slider};
use crate::sources::Sources;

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
        let (slider, slide, is_moving) = (self.slider.clone(), self.slide, property == "slide");
        slider.edit(|notch| *notch = Notch { slide, edits: notch.edits + u64::from(!is_moving), is_moving });
        EmitsChanged::edited(self, property, differs);
        slider.edit(|notch| notch.is_moving = false);
    }

    fn kind(&self, sources: &mut Sources) -> Result<DeformLayer> {
        Ok(DeformLayer {
            template: SplineTemplate::read("template", self.template.as_ref(), sources),
            slide: self.slide,
        })
    }
}
