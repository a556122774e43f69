@tool
extends RefCounted
## Reads a saved scene or resource into facts: a section for each object, holding its values, and
## one for each spline's shape. Beside each saved file are the facts that it had when it was new.

const Api := preload("api.gd")
const Shape := preload("shape.gd")
const FOLDER := "res://tests/promises/saved"
const SHAPE := " shape"
## Enough for terrain and supports to find their colliders.
const SETTLING_FRAMES := 8

var path: String

var _facts: ConfigFile
var _root: Object
## Where each resource was first met, so that sharing is a fact too.
var _sections := {}


func _init(file_path := "") -> void:
	path = file_path


static func all() -> Array:
	var found := []
	for version in DirAccess.get_directories_at(FOLDER):
		for file in DirAccess.get_files_at(FOLDER.path_join(version)):
			if file.get_extension() in ["tscn", "scn", "tres", "res"]:
				found.append(new(FOLDER.path_join(version).path_join(file)))
	return found


## Says how facts fall short of frozen ones. Further facts are no fault.
static func differences(expected: ConfigFile, found: ConfigFile) -> Array:
	var faults := []
	for section in expected.get_sections():
		for key in expected.get_section_keys(section):
			var old = expected.get_value(section, key)
			if not found.has_section_key(section, key):
				faults.append("[%s] %s is lost" % [section, key])
				continue
			var now = found.get_value(section, key)
			var is_same_text := var_to_str(old) == var_to_str(now)
			if not (Shape.agrees(key, old, now) if section.ends_with(SHAPE) else is_same_text):
				faults.append("[%s] %s was %s, and is %s" % [section, key, old, now])
	return faults


func frozen_path() -> String:
	return path + ".cfg"


## Empty if there are none yet.
func frozen() -> ConfigFile:
	var facts := ConfigFile.new()
	facts.load(frozen_path())
	return facts


## A scene is played under `stage`. `tamper` is given what was loaded, before it is read.
func read(stage: Node, tamper := Callable()) -> ConfigFile:
	_facts = ConfigFile.new()
	var resource := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	_root = resource.instantiate() if resource is PackedScene else resource
	if tamper.is_valid():
		tamper.call(_root)
	if _root is Node:
		stage.add_child(_root)
		for frame in SETTLING_FRAMES:
			await stage.get_tree().physics_frame
		for node in [_root] + _root.find_children("*"):
			if node == _root or node.owner == _root:
				_read_node(node)
		_root.free()
	else:
		_read_object(".", _root)
	_sections.clear()
	return _facts


func _read_node(node: Node) -> void:
	var section := String(_root.get_path_to(node))
	_read_object(section, node)
	if node is PipeSpline or node is MeshSpline or node is SplineNetwork:
		var measures := (
			Shape.measure_junctions(node) if node is SplineNetwork else Shape.measure(node)
		)
		for key: String in measures:
			_facts.set_value(section + SHAPE, key, measures[key])


## Defaults are left out, as they are from the file. The API listing holds those.
func _read_object(section: String, object: Object) -> void:
	var type := object.get_class()
	_facts.set_value(section, "class", type)
	for property: Dictionary in Api.properties(type) if Api.is_public_class(type) else []:
		var value = object.get(property.name)
		if value != ClassDB.class_get_property_default_value(type, property.name):
			_facts.set_value(section, property.name, _plain(section + ":" + property.name, value))


func _plain(section: String, value: Variant) -> Variant:
	if value is Array:
		return range(value.size()).map(func(i): return _plain("%s:%d" % [section, i], value[i]))
	if value is Node:
		return _root.get_path_to(value)
	if value is not Resource:
		return value
	if not value.is_built_in():
		return value.resource_path
	if not Api.is_public_class(value.get_class()):
		return ("%s %s" % [value.get_class(), value.resource_name]).strip_edges()
	if value not in _sections:
		_sections[value] = section
		_read_object(section, value)
	return _sections[value]
