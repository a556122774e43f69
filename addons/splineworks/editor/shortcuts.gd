@tool
extends RefCounted
## Registers and matches commands' shortcuts, which are Shift and a key until the user changes them.

const NewerEngine := preload("newer_engine.gd")

static var _shortcuts: Dictionary[StringName, Shortcut] = {}


## Lists the table's shortcuts in the editor's settings.
static func register(table: Dictionary[StringName, Command]) -> void:
	for command in table:
		_of(table, command)


## The name of the command whose shortcut matches the event, or an empty name.
static func command_for(table: Dictionary[StringName, Command], event: InputEvent) -> StringName:
	for command in table:
		if _of(table, command).matches_event(event):
			return command
	return &""


## The command's description, followed by its shortcut if it has one.
static func tip(table: Dictionary[StringName, Command], command: StringName) -> String:
	if not _of(table, command).has_valid_event():
		return table[command].description
	return "%s (%s)" % [table[command].description, keys(table, command)]


## The shortcut as text, to start a sentence. A command with no shortcut gives "The toolbar".
static func keys(table: Dictionary[StringName, Command], command: StringName) -> String:
	var shortcut := _of(table, command)
	return shortcut.get_as_text() if shortcut.has_valid_event() else "The toolbar"


static func _of(table: Dictionary[StringName, Command], command: StringName) -> Shortcut:
	if command not in _shortcuts:
		var event := InputEventKey.new()
		event.keycode = table[command].default_key
		event.shift_pressed = true
		var default := Shortcut.new()
		default.resource_name = command.capitalize()
		default.events = [event]
		_shortcuts[command] = NewerEngine.shortcut("splineworks/" + command, default)
	return _shortcuts[command]


class Command:
	## Pressed together with Shift.
	var default_key: Key
	var description: String

	func _init(key: Key, text: String) -> void:
		default_key = key
		description = text
