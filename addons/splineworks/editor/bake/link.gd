@tool
extends RefCounted
## Pairs a spline with its baked node, through metadata that survives renaming either.
##
## Duplicating copies metadata, so an id may be held by several splines and bakes.

## How well a bake matches a spline that has the same id.
enum Match { ID_ONLY, SAME_PARENT, SAME_PARENT_AND_NAME }

const Dependencies := preload("../dependencies.gd")
const Spline := preload("../spline.gd")

## Metadata on a spline: its bake's `id`, `scene`, `folder` and `files`. Scenes save it, so it must
## stay a plain Dictionary.
const RECORD := &"_bake_record"
## Metadata on the baked node: the `id`, and the name of the `spline`.
const SOURCE := &"_bake_source"


static func record_of(spline: Node) -> Dictionary:
	return spline.get_meta(RECORD, {})


## The parent for a spline's bake: outside every spline, so that deleting splines deletes no bake. A
## scene's root has no siblings, so it holds the bakes itself.
static func parent_for(spline: Node) -> Node:
	var outermost := outermost_spline(spline)
	return outermost if outermost.owner == null else outermost.get_parent()


static func outermost_spline(spline: Node) -> Node:
	var outermost := spline
	var node := spline
	while node != scene_of(spline) and node.get_parent() != null:
		node = node.get_parent()
		if Spline.is_bakeable(node):
			outermost = node
	return outermost


## Whether the spline is a copy that came without a bake of its own.
static func is_copy_without_bake(spline: Node) -> bool:
	var record := record_of(spline)
	if record.is_empty():
		return false
	var count := _nodes_with_id(spline, RECORD, record.id).size()
	var is_copy: bool = count > 1 or record.scene != scene_of(spline).scene_file_path
	return is_copy and count > _nodes_with_id(spline, SOURCE, record.id).size()


static func bake_of(spline: Node) -> Node3D:
	var id: String = record_of(spline).get("id", "")
	if id.is_empty():
		return null
	var splines := _nodes_with_id(spline, RECORD, id)
	var bakes := _nodes_with_id(spline, SOURCE, id)
	# The surest pairs are made first. A duplicate comes after its original, and so loses a tie.
	for needed: Match in [Match.SAME_PARENT_AND_NAME, Match.SAME_PARENT, Match.ID_ONLY]:
		for candidate: Node in splines.duplicate():
			for bake in bakes:
				if _match_of(candidate, bake) < needed:
					continue
				if candidate == spline:
					return bake
				splines.erase(candidate)
				bakes.erase(bake)
				break
	return null


## Whether the recorded files are this spline's alone, so that a bake may replace them.
static func owns_files(spline: Node) -> bool:
	var record := record_of(spline)
	if record.is_empty():
		return false
	if record.scene != scene_of(spline).scene_file_path and FileAccess.file_exists(record.scene):
		return false
	for file: String in record.files:
		var path := str(record.folder).path_join(file)
		if Dependencies.is_used_elsewhere(path, scene_of(spline).scene_file_path, record.folder):
			return false
	var splines := _nodes_with_id(spline, RECORD, record.id)
	var baked := splines.filter(func(other: Node) -> bool: return bake_of(other) != null)
	if baked.is_empty():
		return splines.front() == spline
	return baked == [spline]


static func scene_of(node: Node) -> Node:
	return node.owner if node.owner else node


static func _match_of(spline: Node, bake: Node) -> Match:
	if bake.get_parent() != parent_for(spline):
		return Match.ID_ONLY
	if bake.get_meta(SOURCE).spline == String(spline.name):
		return Match.SAME_PARENT_AND_NAME
	return Match.SAME_PARENT


## The nodes of the spline's scene whose metadata `key` has this id.
static func _nodes_with_id(spline: Node, key: StringName, id: String) -> Array[Node]:
	var scene := scene_of(spline)
	var holders: Array[Node] = []
	for node: Node in [scene] + scene.find_children("*", "Node3D"):
		if node.has_meta(key) and node.get_meta(key).id == id and scene in [node, node.owner]:
			holders.append(node)
	return holders
