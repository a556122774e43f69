//! Which stretches a spline has, and what meets it where.

mod attachments;
mod carried;
mod chain;
mod cutting;
mod independent;
mod link;
mod queries;
mod riding;

pub(crate) use attachments::scale_of;
pub use attachments::{Attachments, Branch, Footing, Inline, InlineModel, Joint};
pub use chain::{Chain, Division};
pub(crate) use link::Link;
pub use link::Probed;
pub use riding::{Mount, Passing};
