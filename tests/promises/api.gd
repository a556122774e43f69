@tool
extends RefCounted
## The public API as lines of text, each "kind name details", and what keeps such a line true.

const LISTING := "res://tests/promises/api.txt"
const PRESETS := "res://addons/splineworks/presets"
## Scripts cannot name these, but ClassDB does not say so.
const INTERNAL_CLASSES := [
	"SplineChangeFlag",
	"SplineEditorHooks",
	"SplineGltfExport",
	"SplineBatch",
	"SplineBatches",
	"SplineGltfFilling",
	"SplineNavigationParser",
	"SplineFrameLoop",
	"SplinePermanentStamps",
	"SplineSaveWatcher",
	"SplineServerExport",
	"SplineWatcher",
]


static func promised() -> PackedStringArray:
	return FileAccess.get_file_as_string(LISTING).split("\n", false)


## What the running engine has.
static func current() -> PackedStringArray:
	var lines := _settings() + _presets(PRESETS)
	for type in classes():
		lines.append("class %s extends %s" % [type, ClassDB.get_parent_class(type)])
		for property in properties(type):
			var default = ClassDB.class_get_property_default_value(type, property.name)
			var parts := [type, property.name, _type_of(property), var_to_str(default)]
			lines.append("property %s.%s: %s = %s" % parts)
		for method in methods(type):
			var parts := [type, method.name, _arguments(method), _type_of(method["return"])]
			var suffix := " static" if method.flags & METHOD_FLAG_STATIC else ""
			lines.append("method %s.%s(%s) -> %s" % parts + suffix)
		for event in signals(type):
			lines.append("signal %s.%s(%s)" % [type, event.name, _arguments(event)])
		for constant in ClassDB.class_get_integer_constant_list(type, true):
			var value := ClassDB.class_get_integer_constant(type, constant)
			lines.append("constant %s.%s = %d" % [type, constant, value])
	return lines


## The promised lines that the offered ones do not keep.
static func broken(promises: PackedStringArray, offered: PackedStringArray) -> Array:
	var kept := {}
	for line in offered:
		for form in _forms(line):
			kept[form] = true
	return Array(promises).filter(func(line): return line not in kept)


static func classes() -> Array:
	return Array(ClassDB.get_class_list()).filter(is_public_class)


static func is_public_class(type: String) -> bool:
	var is_ours := ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION
	return is_ours and type not in INTERNAL_CLASSES


static func properties(type: String) -> Array:
	var is_value := func(property): return property.type != TYPE_NIL
	return ClassDB.class_get_property_list(type, true).filter(is_value).filter(_is_public)


static func methods(type: String) -> Array:
	return ClassDB.class_get_method_list(type, true).filter(_is_public)


static func signals(type: String) -> Array:
	return ClassDB.class_get_signal_list(type, true).filter(_is_public)


static func _is_public(member: Dictionary) -> bool:
	return not member.name.begins_with("_")


## A method may gain optional arguments at its end, so it also stands for its forms without them.
static func _forms(line: String) -> Array:
	var forms := [line]
	var last_optional := RegEx.create_from_string(r"(; |(?<=\())\w[\w\[\]]* = [^;]*(?=\) -> )")
	while line.begins_with("method ") and last_optional.search(forms[-1]):
		forms.append(last_optional.sub(forms[-1], ""))
	return forms


## Their names are left out, since no call depends on them. A default may hold commas.
static func _arguments(method: Dictionary) -> String:
	var arguments: Array = method.args.map(_type_of)
	for index in range(-method.default_args.size(), 0):
		arguments[index] += " = " + var_to_str(method.default_args[index])
	return "; ".join(arguments)


static func _type_of(info: Dictionary) -> String:
	if info.type == TYPE_NIL:
		return "Variant" if info.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	if info.type == TYPE_ARRAY and info.hint == PROPERTY_HINT_ARRAY_TYPE:
		return "Array[%s]" % info.hint_string
	return info.class_name if info.type == TYPE_OBJECT else type_string(info.type)


static func _settings() -> PackedStringArray:
	var lines := PackedStringArray()
	for setting in ProjectSettings.get_property_list():
		if setting.name.begins_with("splineworks/"):
			var default := var_to_str(ProjectSettings.property_get_revert(setting.name))
			lines.append("setting %s: %s = %s" % [setting.name, _type_of(setting), default])
	return lines


static func _presets(folder: String) -> PackedStringArray:
	var lines := PackedStringArray()
	for entry in ResourceLoader.list_directory(folder):
		var path := folder.path_join(entry)
		if entry.ends_with("/"):
			lines += _presets(path)
		else:
			lines.append("preset %s: %s" % [path, load(path).get_class()])
	return lines
