//! The materials of the few generated parts that must not match their pipe.

use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::builtin::ColorChannelOrder;
use godot::classes::StandardMaterial3D;
use godot::prelude::*;
use splineworks_pipes::Palette;

use crate::convert::material_id;

struct Paints {
    palette: Palette,
    _held: [Gd<StandardMaterial3D>; 3],
}

// SAFETY: the materials are only held, and the engine counts their references atomically.
unsafe impl Send for Paints {}

fn paints() -> MutexGuard<'static, Option<Paints>> {
    static PAINTS: Mutex<Option<Paints>> = Mutex::new(None);
    PAINTS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn palette() -> Palette {
    let mix = || {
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
    paints().get_or_insert_with(mix).palette
}

pub fn forget_all() {
    paints().take();
}
