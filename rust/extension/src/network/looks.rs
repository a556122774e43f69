//! Has each junction drawn as its main road is: hidden, tinted or shadowless with it.

use std::rc::Rc;

use godot::classes::MeshInstance3D;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_roads::{Junction, NetworkBuild, RoadKey};

use crate::display::{Appearance, Display, DrawSettings};
use crate::schedule;
use crate::spline::Spline;

/// How a road is drawn, if that is not the usual way.
struct Look {
    settings: DrawSettings,
    is_visible: bool,
}

#[derive(Default)]
pub(super) struct Looks {
    by_road: FxHashMap<RoadKey, Rc<Look>>,
    /// What each instance was last given.
    given: FxHashMap<InstanceId, (Option<Rc<Look>>, bool)>,
    /// That of a node on which nothing is set.
    usual: Option<DrawSettings>,
}

impl Looks {
    pub fn read(&mut self, road: RoadKey, network: &Gd<Node3D>) {
        let usual = self.usual.get_or_insert_with(|| {
            let node = MeshInstance3D::new_alloc();
            let settings = Appearance::default().read(&node);
            node.free();
            settings
        });
        let spline = schedule::find::<Spline>(schedule::id(road))
            .filter(|spline| schedule::network_of(spline.id) == Some(network.instance_id()));
        let look = spline.and_then(|spline| {
            let node = spline.node()?;
            let below_network =
                crate::control::ancestors(&node).take_while(|above| above.instance_id() != network.instance_id());
            let is_visible = node.is_visible()
                && below_network.filter_map(|above| above.try_cast::<Node3D>().ok()).all(|above| above.is_visible());
            let settings =
                if spline.display.is_restyled() { spline.display.appearance(&node).read(&node) } else { usual.clone() };
            (!is_visible || settings != *usual).then(|| Look { settings, is_visible })
        });
        match look {
            Some(look) => _ = self.by_road.insert(road, look.into()),
            None => _ = self.by_road.remove(&road),
        }
    }

    /// A junction is hidden when all its roads are.
    pub fn apply(&mut self, build: &NetworkBuild, display: &Display, holder: &Gd<MeshInstance3D>) {
        let Some(usual) = self.usual.as_ref().filter(|_| !self.by_road.is_empty() || !self.given.is_empty()) else {
            return;
        };
        let is_shown = |junction: &Junction| {
            junction.roads().any(|road| self.by_road.get(&road.key).is_none_or(|look| look.is_visible))
        };
        let mut old = std::mem::take(&mut self.given);
        for (junction, mut instance) in
            build.junctions().zip([holder.clone()].into_iter().chain(display.chunk_instances()))
        {
            let (look, is_visible) = (self.by_road.get(&junction.main_road().key), is_shown(junction));
            let (old_look, was_visible) = old.remove(&instance.instance_id()).unwrap_or((None, true));
            if old_look.as_ref().map(Rc::as_ptr) != look.map(Rc::as_ptr) || was_visible != is_visible {
                look.map_or(usual, |look| &look.settings).apply(&instance);
                // The first junction's node holds the others, so it must stay visible for them.
                if instance != *holder {
                    instance.set_visible(is_visible);
                } else if !is_visible {
                    instance.set_layer_mask(0);
                }
            }
            if look.is_some() || !is_visible {
                self.given.insert(instance.instance_id(), (look.cloned(), is_visible));
            }
        }
        holder.clone().set_visible(build.junctions().any(is_shown) || self.given.is_empty());
    }
}
