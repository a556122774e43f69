//! The crate's tests, as one program so that they are linked once.

mod animation;
mod caching;
mod collision;
mod draping;
mod edits;
mod extremes;
mod kernels;
mod lightmaps;
mod marks;
mod scale;
