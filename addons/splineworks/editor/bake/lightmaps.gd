@tool
extends Node
## Tells each spline which mesh its lightmap was baked for, so that it can warn when that is stale.
##
## The signatures are saved in the lightmap's own file, which a bake writes whether or not the scene
## is saved.

const Spline := preload("../spline.gd")

## Metadata on a `LightmapGIData`: each spline's signature, by its path from the `LightmapGI`.
const SIGNATURES := &"_splineworks_signatures"

## The instance id of the data that each lightmap had when it was last read.
var _known: Dictionary[LightmapGI, int] = {}
## The splines that have been told of each lightmap, by its instance id.
var _told: Dictionary[int, Array] = {}


func _enter_tree() -> void:
	get_tree().node_added.connect(_on_node_added)
	EditorInterface.get_editor_undo_redo().history_changed.connect(_look_again)
	EditorInterface.get_editor_undo_redo().version_changed.connect(_look_again)
	add_to_group(&"_splineworks_lightmap_listeners")
	var root := EditorInterface.get_edited_scene_root()
	if root != null:
		for lightmap: Node in [root] + root.find_children("*", "LightmapGI"):
			_on_node_added(lightmap)


func _exit_tree() -> void:
	get_tree().node_added.disconnect(_on_node_added)
	EditorInterface.get_editor_undo_redo().history_changed.disconnect(_look_again)
	EditorInterface.get_editor_undo_redo().version_changed.disconnect(_look_again)


## Called by the library. Only a bake saves data that its lightmap does not hold yet.
func on_saving(data: LightmapGIData) -> void:
	if _lightmaps().all(func(lightmap: LightmapGI) -> bool: return lightmap.light_data != data):
		_sign.call_deferred(data)


func _on_node_added(node: Node) -> void:
	if node is LightmapGI:
		_known[node as LightmapGI] = -1
		_look_again.call_deferred()


func _lightmaps() -> Array:
	var lightmaps := ([] + _known.keys()).filter(is_instance_valid)
	return lightmaps.filter(func(lightmap: Node) -> bool: return lightmap.is_inside_tree())


func _look_again() -> void:
	var known: Dictionary[LightmapGI, int] = {}
	for lightmap: LightmapGI in _lightmaps():
		known[lightmap] = lightmap.light_data.get_instance_id() if lightmap.light_data else 0
		if known[lightmap] != _known[lightmap]:
			_hand_out(lightmap)
	_known = known


func _sign(data: LightmapGIData) -> void:
	for lightmap: LightmapGI in _lightmaps():
		if lightmap.light_data != data:
			continue
		var signatures := {}
		for spline in _users(lightmap):
			signatures[lightmap.get_path_to(spline)] = Spline.lightmap_signature(spline)
		data.set_meta(SIGNATURES, signatures if not signatures.is_empty() else null)
		if not signatures.is_empty():
			ResourceSaver.save(data)
		_known[lightmap] = data.get_instance_id()
		_hand_out(lightmap)


## A spline that is in a lightmap with no signature was baked by an older version.
func _hand_out(lightmap: LightmapGI) -> void:
	var told: Array = _told.get(lightmap.get_instance_id(), [])
	for spline: Node3D in told.filter(is_instance_valid):
		Spline.set_baked_lightmap(spline, null)
	_told[lightmap.get_instance_id()] = _users(lightmap)
	for spline in _users(lightmap):
		var signatures: Dictionary = lightmap.light_data.get_meta(SIGNATURES, {})
		var signature: Variant = signatures.get(lightmap.get_path_to(spline), PackedFloat64Array())
		Spline.set_baked_lightmap(spline, signature)


## The splines that a lightmap was baked for.
static func _users(lightmap: LightmapGI) -> Array[Node3D]:
	var splines: Array[Node3D] = []
	for user in lightmap.light_data.get_user_count() if lightmap.light_data else 0:
		var node := lightmap.get_node_or_null(lightmap.light_data.get_user_path(user))
		if Spline.is_spline(node):
			splines.append(node)
	return splines
