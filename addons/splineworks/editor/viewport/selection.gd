@tool
extends RefCounted
## The selected points of one spline. For children it mirrors the editor's own selection.

const SceneSelection := preload("../scene_selection.gd")
const Spline := preload("../spline.gd")

var spline: Node3D
## The selected points, in ascending order.
var indices := PackedInt32Array()


func _init(of_spline: Node3D) -> void:
	spline = of_spline


## The one point that is selected, or -1.
func single() -> int:
	return indices[0] if indices.size() == 1 else -1


## Selects these points, or with none the spline itself.
func choose(next: PackedInt32Array) -> void:
	indices = next.duplicate()
	indices.sort()
	var points := Spline.nodes(spline)
	var nodes := []
	if not points.is_empty():
		for index in indices:
			nodes.append(points[index])
	SceneSelection.select(nodes if not nodes.is_empty() else [spline])


func toggle(index: int) -> void:
	var next := indices.duplicate()
	if index in next:
		next.remove_at(next.find(index))
	else:
		next.append(index)
	choose(next)


## Updates `indices`. Call after the editor's selection or the points have changed.
func follow() -> void:
	var points := Spline.nodes(spline)
	if points.is_empty():
		indices = indices.slice(0, indices.bsearch(Spline.count(spline)))
		return
	var selected := SceneSelection.as_set()
	indices = []
	for index in points.size():
		if points[index] in selected:
			indices.append(index)


## Those of the points that the editor has not locked.
func unlocked(points: PackedInt32Array) -> PackedInt32Array:
	var nodes := Spline.nodes(spline)
	var free := PackedInt32Array()
	for index in points:
		if not (spline if nodes.is_empty() else nodes[index]).has_meta(&"_edit_lock_"):
			free.append(index)
	return free
