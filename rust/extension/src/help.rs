//! Fixes the F1 help that godot-rust makes from doc comments.

const RAW_NAME: &str = "<member name=\"r#";

/// The help for a property such as `loop` is filed under its Rust name, `r#loop`, where the editor never looks.
pub fn name_keyword_properties() {
    for page in godot::docs::__gather_xml_docs().filter(|page| page.contains(RAW_NAME)) {
        let page = page.replace(RAW_NAME, "<member name=\"");
        // SAFETY: the text is UTF-8 of that length, and the editor's stage runs on the main thread.
        unsafe {
            godot::sys::interface_fn!(editor_help_load_xml_from_utf8_chars_and_len)(
                page.as_ptr().cast(),
                page.len() as i64,
            );
        }
    }
}
