//! The style of each imported street. Streets that look alike share one.

use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_maps::{Group, Street, Structure, WayAttributes};

use super::options::Options;
use crate::resources::SplineStyle;

#[derive(Default)]
pub struct StyleCache {
    paved: FxHashMap<([InstanceId; 2], [bool; 2]), Gd<SplineStyle>>,
    buried: FxHashMap<(InstanceId, [bool; 2]), Gd<SplineStyle>>,
}

impl StyleCache {
    pub fn style(&mut self, Street { traits, is_buried, .. }: &Street, options: &Options) -> Option<Gd<SplineStyle>> {
        let style = self.whole_style(traits, options)?;
        if *is_buried == [false; 2] || options.style.is_some() {
            return Some(style);
        }
        Some(
            self.buried
                .entry((style.instance_id(), *is_buried))
                .or_insert_with(|| without_portals(&style, *is_buried))
                .clone(),
        )
    }

    fn whole_style(&mut self, traits: &WayAttributes, options: &Options) -> Option<Gd<SplineStyle>> {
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

fn without_portals(style: &Gd<SplineStyle>, is_buried: [bool; 2]) -> Gd<SplineStyle> {
    let (mut made, layers) = (style.duplicate_resource(), style.bind().layers.0.clone());
    let without = |layer: Gd<Resource>| {
        if !layer.is_class("SplineTiles") {
            return layer;
        }
        let mut layer = layer.duplicate_resource();
        for (property, _) in
            ["start_template", "end_template"].into_iter().zip(is_buried).filter(|&(_, is_buried)| is_buried)
        {
            layer.set(property, &Variant::nil());
        }
        layer
    };
    made.bind_mut().layers.0 = layers.iter_shared().map(|layer| layer.map(without)).collect();
    made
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
