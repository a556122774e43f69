//! The style of each imported street. Streets that look alike share one.

use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_maps::{Group, Structure, WayAttributes};

use super::options::Options;
use crate::resources::SplineStyle;

#[derive(Default)]
pub struct StyleCache {
    paved: FxHashMap<([InstanceId; 2], [bool; 2]), Gd<SplineStyle>>,
}

impl StyleCache {
    pub fn style(&mut self, traits: &WayAttributes, options: &Options) -> Option<Gd<SplineStyle>> {
        let class = options.classes[traits.class].bind();
        let special = match traits.structure {
            _ if options.style.is_some() && traits.group != Group::Railways => &options.style,
            Structure::Bridge => &class.bridge_style,
            Structure::Tunnel => &class.tunnel_style,
            Structure::Ground => &None,
        };
        match (special, &class.style, &class.pavement) {
            (None, Some(style), Some(pavement)) if traits.pavements != [false; 2] => {
                let key = ([style, pavement].map(Gd::instance_id), traits.pavements);
                Some(self.paved.entry(key).or_insert_with(|| paved(style, pavement, traits.pavements)).clone())
            }
            _ => special.clone().or_else(|| class.style.clone()),
        }
    }
}

fn paved(style: &Gd<SplineStyle>, pavement: &Gd<SplineStyle>, [left, right]: [bool; 2]) -> Gd<SplineStyle> {
    let (mut paved, mut layers) = (SplineStyle::new_gd(), array![Some(&style.clone().upcast::<Resource>())]);
    for mut layer in pavement.bind().layers.0.iter_shared().flatten().map(|layer| layer.duplicate_resource()) {
        layer.set("mirror", &(left && right).to_variant());
        layer.set("other_side", &(!right).to_variant());
        layers.push(&layer);
    }
    let sides = match (left, right) {
        (true, true) => "pavements",
        (true, false) => "a left pavement",
        (false, _) => "a right pavement",
    };
    paved.set_name(format!("{} with {sides}", style.get_name()).trim());
    paved.bind_mut().traffic = style.bind().traffic;
    paved.bind_mut().layers.0 = layers;
    paved
}
