@tool
extends RefCounted
## The process's resident memory in bytes, the library's own included.
## Only Linux can say; elsewhere it is NaN.


static func resident() -> float:
	return _status("VmRSS:")


## How far the work raises it.
static func peak_during(work: Callable) -> float:
	if OS.get_name() == "Linux":
		FileAccess.open("/proc/self/clear_refs", FileAccess.WRITE).store_string("5")
	var before := _status("VmHWM:")
	work.call()
	return _status("VmHWM:") - before


static func _status(field: String) -> float:
	if OS.get_name() != "Linux":
		return NAN
	var status := FileAccess.open("/proc/self/status", FileAccess.READ).get_buffer(4096)
	return status.get_string_from_ascii().get_slice(field, 1).get_slice("kB", 0).to_float() * 1024
