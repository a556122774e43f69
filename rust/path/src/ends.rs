//! The two ends and the two sides of anything that runs along a path.
//!
//! Either can index an array of two, which then holds a value for each: `caps[End::Start]`, `rails[Side::Left]`.

use std::ops::{Index, IndexMut};

/// One end of a path, or of a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Start,
    End,
}

impl End {
    pub const BOTH: [Self; 2] = [Self::Start, Self::End];

    /// The end that is reached by going forward, or else backward.
    #[inline]
    pub fn ahead(forward: bool) -> Self {
        if forward { Self::End } else { Self::Start }
    }

    #[inline]
    #[must_use]
    pub fn opposite(self) -> Self {
        self.pick(Self::End, Self::Start)
    }

    /// The sign of a step out past this end: -1 at the start and 1 at the end.
    #[inline]
    pub fn outward(self) -> f64 {
        self.pick(-1.0, 1.0)
    }

    /// Of two distances, the one that lies further towards this end.
    #[inline]
    pub fn outermost(self, a: f64, b: f64) -> f64 {
        self.pick(a.min(b), a.max(b))
    }

    /// The first or the last index of a list that is not empty.
    #[inline]
    pub fn index_in<T>(self, list: &[T]) -> usize {
        self.pick(0, list.len() - 1)
    }

    #[inline]
    pub fn pick<T>(self, at_start: T, at_end: T) -> T {
        match self {
            Self::Start => at_start,
            Self::End => at_end,
        }
    }
}

/// One side of a path, looking forward along it unless something says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    #[inline]
    #[must_use]
    pub fn opposite(self) -> Self {
        self.pick(Self::Right, Self::Left)
    }

    /// The opposite side if `is_flipped`, as in a mirror or when facing backward.
    #[inline]
    #[must_use]
    pub fn flipped_if(self, is_flipped: bool) -> Self {
        if is_flipped { self.opposite() } else { self }
    }

    /// The sign of a step out past this side: -1 on the left and 1 on the right.
    #[inline]
    pub fn outward(self) -> f64 {
        self.pick(-1.0, 1.0)
    }

    #[inline]
    pub fn pick<T>(self, on_left: T, on_right: T) -> T {
        match self {
            Self::Left => on_left,
            Self::Right => on_right,
        }
    }
}

impl<T> Index<End> for [T; 2] {
    type Output = T;

    #[inline(always)]
    fn index(&self, end: End) -> &T {
        &self[end as usize]
    }
}

impl<T> IndexMut<End> for [T; 2] {
    #[inline(always)]
    fn index_mut(&mut self, end: End) -> &mut T {
        &mut self[end as usize]
    }
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    #[inline(always)]
    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    #[inline(always)]
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}
