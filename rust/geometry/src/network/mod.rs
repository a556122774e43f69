//! What meets where.

mod attachments;

pub(crate) use attachments::scale_of;
pub use attachments::{Attachments, Branch, Footing, Inline, InlineModel, Joint};
