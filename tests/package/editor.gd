@tool
extends EditorPlugin
## Starts the runner. It cannot await, as support/editor.gd does: on finding or losing an
## extension, Godot reloads every script and cancels what was waiting.

const Runner := preload("../support/runner.gd")


func _ready() -> void:
	# An export loads this plugin too.
	if not Runner.arguments("suite").is_empty():
		var files := EditorInterface.get_resource_filesystem()
		files.sources_changed.connect(_on_first_scan, CONNECT_ONE_SHOT)


func _on_first_scan(_changed: bool) -> void:
	_start_soon()
	GDExtensionManager.extensions_reloaded.connect(_start_soon, CONNECT_ONE_SHOT)


# After a scan the editor restores its layout and scenes, or reloads its scripts.
func _start_soon() -> void:
	get_tree().create_timer(0.5).timeout.connect(_start)


func _start() -> void:
	add_child(Runner.new())
