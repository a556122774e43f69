//! Asking the engine for something that it may not have, where it can only say so by printing an error.

use godot::classes::Engine;
use godot::init::is_class_available;
use godot::obj::Singleton;

pub fn quietly<T>(ask: impl FnOnce() -> T) -> T {
    if !is_class_available::<Engine>() {
        return ask();
    }
    let mut engine = Engine::singleton();
    let was_printing = engine.is_printing_error_messages();
    engine.set_print_error_messages(false);
    let answer = ask();
    engine.set_print_error_messages(was_printing);
    answer
}
