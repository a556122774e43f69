@tool
extends RefCounted
## Finds the splines that must be baked or deleted together, and the user's nodes under them.

const Junctions := preload("../edits/junctions.gd")
const Link := preload("link.gd")
const Networks := preload("../network/networks.gd")
const Spline := preload("../spline.gd")


## The splines, their descendants, and all that are joined to those or batched with them, however
## indirectly.
static func of(splines: Array[Node3D]) -> Array[Node3D]:
	var relatives := _relatives()
	var found: Dictionary[Node, bool] = {}
	var family: Array[Node3D] = []
	var waiting := [] + splines
	for spline: Node3D in waiting:
		if spline not in found:
			found[spline] = true
			if spline is not SplineManager:
				family.append(spline)
			waiting.append_array(relatives.get(spline, []))
	return family


## The manager whose bake draws a spline together with others, or did so last time.
static func batcher_of(spline: Node) -> SplineManager:
	var node := spline
	while Spline.is_spline(spline) and node != Link.scene_of(spline) and node.get_parent() != null:
		node = node.get_parent()
		var manager := node as SplineManager
		if manager != null and (manager.batched or not Link.record_of(manager).is_empty()):
			return manager
	return null


## Each manager that batches some of the splines, with those.
static func batchers_of(splines: Array[Node3D]) -> Dictionary[SplineManager, Array]:
	var batchers: Dictionary[SplineManager, Array] = {}
	for spline in splines:
		var manager := batcher_of(spline)
		if manager != null:
			var members: Array = batchers.get_or_add(manager, [])
			members.append(spline)
	return batchers


## The topmost nodes under a spline that are neither splines nor bare control points.
static func user_nodes_under(parent: Node) -> Array[Node]:
	var user_nodes: Array[Node] = []
	var points := Spline.nodes(parent).duplicate() if Spline.is_spline(parent) else []
	for child in parent.get_children():
		if Spline.is_bakeable(child) or child is SplineJunction or child.owner == null:
			continue
		var is_point := child in points
		if is_point and SplinePoint._is_bare(child):
			user_nodes.append_array(user_nodes_under(child))
		else:
			user_nodes.append(child)
	return user_nodes


## For each spline or network in the scene, those that directly belong with it.
static func _relatives() -> Dictionary[Node, Array]:
	var relatives: Dictionary[Node, Array] = {}
	var root := EditorInterface.get_edited_scene_root()
	for source: Node in ([root] + root.find_children("*", "Node3D")).filter(Spline.is_bakeable):
		relatives[source] = []
	for spline in relatives:
		var above := spline.get_parent()
		while above != null and above not in relatives:
			above = above.get_parent()
		if above != null:
			relatives[above].append(spline)
		if spline is MeshSpline and Networks.of(spline) in relatives:
			relatives[spline].append(Networks.of(spline))
		if spline is not PipeSpline:
			continue
		for end in Spline.ENDS:
			var point := Junctions.host_point(spline, end)
			if point != null and point.get_parent() in relatives:
				relatives[spline].append(point.get_parent())
				relatives[point.get_parent()].append(spline)
	var sources: Array[Node3D] = []
	sources.assign(relatives.keys())
	var batchers := batchers_of(sources)
	for manager in batchers:
		relatives[manager] = batchers[manager]
		for spline: Node in batchers[manager]:
			relatives[spline].append(manager)
	return relatives
