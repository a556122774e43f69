@tool
extends RefCounted
## Shortcuts that are Shift and a key until the user changes them. A table has, for each command,
## that key and a description.

const NewerEngine := preload("newer_engine.gd")

static var _shortcuts: Dictionary[StringName, Shortcut] = {}


## Lists them in the editor's settings.
static func register(table: Dictionary[StringName, Array]) -> void:
	for command in table:
		_of(table, command)


## The command whose shortcut this is, or none.
static func command_for(table: Dictionary[StringName, Array], event: InputEvent) -> StringName:
	for command in table:
		if _of(table, command).matches_event(event):
			return command
	return &""


static func tip(table: Dictionary[StringName, Array], command: StringName) -> String:
	var has_keys := _of(table, command).has_valid_event()
	return table[command][1] + (" (%s)" % keys(table, command) if has_keys else "")


static func keys(table: Dictionary[StringName, Array], command: StringName) -> String:
	var shortcut := _of(table, command)
	return shortcut.get_as_text() if shortcut.has_valid_event() else "The toolbar"


static func _of(table: Dictionary[StringName, Array], command: StringName) -> Shortcut:
	if command not in _shortcuts:
		var event := InputEventKey.new()
		event.keycode = table[command][0]
		event.shift_pressed = true
		var default := Shortcut.new()
		default.resource_name = command.capitalize()
		default.events = [event]
		_shortcuts[command] = NewerEngine.shortcut("splineworks/" + command, default)
	return _shortcuts[command]
