//! The bends that a kit has ready made, which a path's corners follow.

/// How many angles of elbow a path can choose from.
const MAX_ELBOWS: usize = 8;

/// The centre line of one elbow: a straight stub, an arc or a mitre, and another stub. Lengths are in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Elbow {
    /// In radians.
    pub turn: f32,
    /// Zero for a mitre.
    pub radius: f32,
    /// The longer of the two. Beside a mitre, it starts where the inside of the joint ends.
    pub stub: f32,
    /// For a mitre, how far the inside of the joint is from the centre line. Otherwise zero.
    pub mitre_reach: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Elbows([Option<Elbow>; MAX_ELBOWS]);

impl Elbows {
    pub const NONE: Self = Self([None; MAX_ELBOWS]);

    /// Those past the limit are left out.
    pub fn new(elbows: impl IntoIterator<Item = Elbow>) -> Self {
        let mut elbows = elbows.into_iter();
        Self(std::array::from_fn(|_| elbows.next()))
    }

    /// The elbow that needs the least bending to make a turn, and its index.
    pub fn nearest(&self, turn: f32) -> Option<(usize, Elbow)> {
        let gap = |(_, elbow): &(usize, Elbow)| (elbow.turn - turn).abs();
        self.0.iter().map_while(|&elbow| elbow).enumerate().min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    pub fn is_empty(&self) -> bool {
        self.0[0].is_none()
    }
}
