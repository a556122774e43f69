//! The library's entry point, which lets it load in export templates that were built without some features.
//!
//! godot-rust looks up every method of every engine class as it starts, and gives up at the first that is missing.
//! Its lazy tables cannot be had together with threads. So it is given a stand-in for each missing method.

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::OnceLock;

use godot::sys::{
    GDExtensionBool, GDExtensionClassLibraryPtr, GDExtensionConstStringNamePtr, GDExtensionInitialization,
    GDExtensionInt, GDExtensionInterfaceClassdbGetClassTag as GetClassTag,
    GDExtensionInterfaceClassdbGetMethodBind as GetMethodBind, GDExtensionInterfaceFunctionPtr,
    GDExtensionInterfaceGetProcAddress, GDExtensionMethodBindPtr,
};

use crate::quiet::quietly;

type Untyped = unsafe extern "C" fn();

const GET_METHOD_BIND: &CStr = c"classdb_get_method_bind";

struct Engine {
    get_proc_address: unsafe extern "C" fn(*const c_char) -> GDExtensionInterfaceFunctionPtr,
    get_class_tag: GetClassTag,
    get_method_bind: GetMethodBind,
}

static ENGINE: OnceLock<Engine> = OnceLock::new();

/// # Safety
/// Only Godot calls this, as the manifest's `entry_symbol`.
#[unsafe(no_mangle)]
unsafe extern "C" fn splineworks_init(
    engine: GDExtensionInterfaceGetProcAddress,
    library: GDExtensionClassLibraryPtr,
    initialization: *mut GDExtensionInitialization,
) -> GDExtensionBool {
    // SAFETY: the types are those that `gdextension_interface.h` gives the functions of these names.
    let found = engine.and_then(|get_proc_address| unsafe {
        Some(Engine {
            get_proc_address,
            get_class_tag: transmute::<Untyped, GetClassTag>(get_proc_address(c"classdb_get_class_tag".as_ptr())?),
            get_method_bind: transmute::<Untyped, GetMethodBind>(get_proc_address(GET_METHOD_BIND.as_ptr())?),
        })
    });
    if let Some(found) = found {
        _ = ENGINE.set(found);
    }
    // Lazy tables need no stand-ins, and would panic if a lookup called the engine.
    let has_lazy_tables = cfg!(feature = "web-nothreads");
    let interface = if has_lazy_tables { engine } else { Some(get_proc_address as _) };
    // SAFETY: the arguments are Godot's, and `get_proc_address` stands for its own.
    unsafe { crate::gdext_rust_init(interface, library, initialization) }
}

unsafe extern "C" fn get_proc_address(name: *const c_char) -> GDExtensionInterfaceFunctionPtr {
    // SAFETY: `name` is a C string, and the caller gives the function its type back.
    unsafe {
        if CStr::from_ptr(name) == GET_METHOD_BIND {
            return Some(transmute::<GetMethodBind, Untyped>(get_method_bind));
        }
        (ENGINE.get()?.get_proc_address)(name)
    }
}

unsafe extern "C" fn get_method_bind(
    class: GDExtensionConstStringNamePtr,
    method: GDExtensionConstStringNamePtr,
    hash: GDExtensionInt,
) -> GDExtensionMethodBindPtr {
    let Some(engine) = ENGINE.get() else { return std::ptr::null() };
    // SAFETY: the arguments are passed on as they came. A stand-in is never called: the addon uses only what
    // docs/install.md tells a template to keep.
    let found = unsafe {
        let has_class = !(engine.get_class_tag)(class).is_null();
        // A feature such as XR also takes single methods out of classes that stay.
        has_class.then(|| quietly(|| (engine.get_method_bind)(class, method, hash)))
    };
    found.filter(|bind| !bind.is_null()).unwrap_or(std::ptr::dangling())
}
