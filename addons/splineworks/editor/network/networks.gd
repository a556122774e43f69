@tool
extends RefCounted
## Finds a node's network, makes one for roads that meet, and gives a junction its marker.

const SceneSelection := preload("../scene_selection.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")


## The node itself if it is a network, or else its nearest ancestor that is one, or null.
static func of(node: Node) -> SplineNetwork:
	while node != null and node is not SplineNetwork:
		node = node.get_parent()
	return node


## The roads that a road in no network meets, however indirectly.
static func roads_meeting(road: Node3D) -> Array[Node3D]:
	if road is not MeshSpline or of(road) != null or not can_move(road):
		return []
	var others := Spline.all().filter(func(other: Node3D) -> bool: return other != road)
	var roads: Array[Node3D] = [road]
	roads.append_array(others.filter(func(other: Node3D) -> bool: return other is MeshSpline))
	return SplineNetwork._find_meeting(roads.filter(can_move))


## Puts a road and those that it meets under one network, as one undo step. Reuses the network of
## any that has one.
static func gather(road: Node3D) -> void:
	var met := roads_meeting(road)
	var roads := Spline.all().filter(func(each: Node3D) -> bool: return each == road or each in met)
	var joined := roads.filter(func(each: Node3D) -> bool: return of(each) != null)
	var network := of(joined[0]) if joined else SplineNetwork.new()
	var step := Step.new()
	for each: Node3D in roads:
		step.include(each)
	if joined:
		step.watch_children(network)
	else:
		var first: Node3D = roads[0]
		network.name = "Roads"
		first.add_sibling(network, true)
		network.owner = EditorInterface.get_edited_scene_root()
	step.move_nodes(_move.bind(roads, network), road)
	step.commit("Put Roads Under a Network")


## Selects the marker that overrides one of `get_junctions()`, and adds it if there is none.
static func override_junction(network: SplineNetwork, junction: int) -> void:
	var positions := positions_of(network.get_junctions())
	for marker: SplineJunction in network.find_children("*", "SplineJunction"):
		if of(marker) == network and junction_of(marker, positions) == junction:
			SceneSelection.select([marker])
			return
	var step := Step.new()
	step.watch_children(network)
	var added := SplineJunction.new()
	added.name = "Junction"
	added.position = positions[junction]
	network.add_child(added, true)
	added.owner = EditorInterface.get_edited_scene_root()
	SceneSelection.select([added])
	step.commit("Override Junction")


## Gives `road` one of the join ids of `host`, since imported roads meet only if they share an id.
static func share_join_id(road: Node3D, host: Node3D) -> void:
	if road is not MeshSpline or host is not MeshSpline:
		return
	var ours := (road as MeshSpline).join_ids
	var theirs := (host as MeshSpline).join_ids
	if not ours.is_empty() and not theirs.is_empty() and not Array(theirs).any(ours.has):
		(road as MeshSpline).join_ids = ours + theirs.slice(0, 1)


static func positions_of(junctions: Array[Dictionary]) -> PackedVector3Array:
	return junctions.map(func(junction: Dictionary) -> Vector3: return junction.position)


## Which of the junctions at these positions a marker overrides, or -1.
static func junction_of(marker: SplineJunction, positions: PackedVector3Array) -> int:
	var place := marker._get_place()
	if not marker.enabled or not place.is_finite():
		return -1
	var nearest := -1
	var min_distance := INF
	for index in positions.size():
		if place.distance_to(positions[index]) < min_distance:
			min_distance = place.distance_to(positions[index])
			nearest = index
	return nearest


## Whether a road can be reparented. A scene's root cannot, nor a road inside an instanced scene.
static func can_move(road: Node) -> bool:
	return road.owner != null and road.owner == EditorInterface.get_edited_scene_root()


## A road that is a descendant of another moves with its ancestor, and is not reparented.
static func _move(roads: Array, network: SplineNetwork) -> void:
	for road: Node3D in roads:
		if of(road) == null:
			var own_name := road.name
			road.reparent(network)
			road.name = own_name
