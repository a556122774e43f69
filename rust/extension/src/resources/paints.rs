//! The materials of the few generated parts that must not match their pipe.

use std::sync::Mutex;

use godot::builtin::ColorChannelOrder;
use godot::classes::StandardMaterial3D;
use godot::prelude::*;
use splineworks_pipes::Palette;

use crate::convert::material_id;
use crate::workers::locked;

struct Paints {
    palette: Palette,
    _held: [Gd<StandardMaterial3D>; 3],
}

// SAFETY: the materials are only held, and the engine counts their references atomically.
unsafe impl Send for Paints {}

static PAINTS: Mutex<Option<Paints>> = Mutex::new(None);

pub fn palette() -> Palette {
    let create = || {
        let colours = [("Wheel", 0xB8_1E_14_FF), ("Dial", 0xF2_EF_E6_FF), ("Ink", 0x14_14_17_FF)];
        let held = colours.map(|(name, colour)| {
            let mut material = StandardMaterial3D::new_gd();
            material.set_name(name);
            material.set_albedo(Color::from_u32_rgba(colour, ColorChannelOrder::RGBA));
            material.set_roughness(0.45);
            material
        });
        let [wheel, dial, ink] = held.each_ref().map(|material| material_id(Some(&material.clone().upcast())));
        Paints { palette: Palette { wheel, dial, ink, ..Palette::default() }, _held: held }
    };
    locked(&PAINTS).get_or_insert_with(create).palette
}

pub fn forget_all() {
    locked(&PAINTS).take();
}
