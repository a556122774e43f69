//! Which bit of a point's `hidden_layers` stands for each of a style's layers.
//!
//! Any scene may hold masks for a shared style, and an edit of the style cannot reach them. So a layer keeps its bit for
//! as long as it is in the list, and the bit of one that was removed is the last to be given out again.

use godot::prelude::*;

const BITS: i32 = 32;
/// The bit of a layer past the last that a mask can hide.
const NO_BIT: i32 = -1;

/// None for an empty slot.
type LayerId = Option<InstanceId>;

#[derive(Clone, Default)]
pub struct LayerBits {
    layers: Vec<LayerId>,
    /// One for each layer, and after those the bits of removed layers.
    pub bits: Vec<i32>,
}

fn bit_by_place(place: usize) -> i32 {
    if place < BITS as usize { place as i32 } else { NO_BIT }
}

impl LayerBits {
    /// The first layer has bit 0, and so on.
    pub fn in_order(layers: Vec<LayerId>) -> Self {
        Self { bits: (0..layers.len()).map(bit_by_place).collect(), layers }
    }

    pub fn from_saved(layers: Vec<LayerId>, saved: &[i32]) -> Self {
        if saved.len() < layers.len() { Self::in_order(layers) } else { Self { layers, bits: saved.to_vec() } }
    }

    pub fn is_in_order(&self) -> bool {
        self.bits.iter().copied().eq((0..self.layers.len()).map(bit_by_place))
    }

    pub fn mask(&self, place: usize) -> u32 {
        self.bits.get(place).and_then(|&bit| 1u32.checked_shl(bit as u32)).unwrap_or(0)
    }

    /// The bits after the list has become `layers`. One that replaces another in its place takes that one's bit.
    pub fn following(&self, layers: Vec<LayerId>) -> Self {
        if layers == self.layers {
            return self.clone();
        }
        // The old layers that have a bit, and have not been found in the new list.
        let mut unclaimed: Vec<usize> = (0..self.layers.len()).filter(|&old| self.mask(old) != 0).collect();
        let mut claim = |matches: &dyn Fn(usize) -> bool| {
            let found = unclaimed.iter().position(|&old| matches(old))?;
            Some(self.bits[unclaimed.remove(found)])
        };
        let mut bits: Vec<Option<i32>> = layers.iter().map(|&layer| claim(&|old| self.layers[old] == layer)).collect();
        for (place, bit) in bits.iter_mut().enumerate().filter(|(_, bit)| bit.is_none()) {
            *bit = claim(&|old| old == place);
        }

        let mut retired = self.bits[self.layers.len()..].to_vec();
        retired.extend(unclaimed.into_iter().map(|old| self.bits[old]));
        let (mut unused, mut retired) = ((0..BITS).filter(|bit| !self.bits.contains(bit)), retired.into_iter());
        let mut bits: Vec<i32> = bits
            .into_iter()
            .map(|bit| bit.or_else(|| unused.next()).or_else(|| retired.next()).unwrap_or(NO_BIT))
            .collect();
        bits.extend(retired);
        Self { layers, bits }
    }
}
