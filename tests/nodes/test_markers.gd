@tool
extends "res://tests/support/suite.gd"
## A SplineJunction goes on meaning the same junction and the same turns as roads come and go.

const Splines := preload("res://tests/support/splines.gd")
const Towns := preload("res://tests/support/towns.gd")
const WEST := Vector3(-50, 0, 0)
const EAST := Vector3(50, 0, 0)
const NORTH := Vector3(0, 0, -50)
const SOUTH := Vector3(0, 0, 50)


## The pairs of ends between which there is no direct way.
func _banned(network: SplineNetwork, ends: Array) -> Array:
	var banned := []
	for from: Vector3 in ends:
		for to: Vector3 in ends.filter(func(end): return end != from):
			var start := from * 0.8 - from.normalized().cross(Vector3.UP) * 2
			var goal := to * 0.8 + to.normalized().cross(Vector3.UP) * 2
			var route := network.find_route(start, goal)
			if route == null or route.get_baked_length() > 100:
				banned.append([from, to])
	return banned


## Its arms are east, south and west.
func _tee() -> SplineNetwork:
	var network := Towns.network([Towns.road([WEST, EAST]), Towns.road([Vector3.ZERO, SOUTH])])
	network.add_child(
		Towns.marker(Vector3.ZERO, {name = "Marker", banned_turns = [Vector2i(2, 1)]})
	)
	return add(network)


func test_a_ban_stays_with_its_turn_when_a_road_is_added() -> void:
	var network := _tee()
	await frames(2)
	check_eq(_banned(network, [WEST, EAST, SOUTH]), [[WEST, SOUTH]])
	var fourth := Towns.road([Vector3.ZERO, NORTH])
	network.add_child(fourth, true)
	await frames(2)
	check_eq(_banned(network, [WEST, EAST, SOUTH, NORTH]), [[WEST, SOUTH]])
	check_eq(network.get_node("Marker").banned_turns, [Vector2i(3, 2)])
	fourth.free()
	check_eq(_banned(network, [WEST, EAST, SOUTH]), [[WEST, SOUTH]])


func test_a_saved_ban_stays_with_its_turn_when_another_scene_adds_a_road() -> void:
	var first := _tee()
	await frames(2)
	for child in first.get_children():
		child.owner = first
	var path := Splines.save(first, "banned")
	first.free()
	var network: SplineNetwork = Splines.open(path)
	network.add_child(Towns.road([Vector3.ZERO, NORTH]), true)
	add(network)
	check_eq(_banned(network, [WEST, EAST, SOUTH, NORTH]), [[WEST, SOUTH]])


func test_a_ban_outlives_a_split_and_the_absence_of_its_road() -> void:
	var network := _tee()
	await frames(2)
	var side := network.get_child(1)
	network.remove_child(side)
	await frames(2)
	network.add_child(side)
	network.get_child(0).split(20.0)
	await frames(2)
	check_eq(_banned(network, [WEST, EAST, SOUTH]), [[WEST, SOUTH]])


func test_a_marker_overrides_nothing_beyond_its_reach() -> void:
	var side := Towns.road([Vector3.ZERO, SOUTH])
	var far := Vector3(800, 0, 0)
	var roads := [Towns.road([WEST, far + EAST]), side, Towns.road([far, far + SOUTH])]
	var network: SplineNetwork = add(Towns.network(roads))
	var marker := Towns.marker(Vector3.ZERO, {name = "Off", enabled = false})
	network.add_child(marker)
	check_eq([Towns.arms(network), network.get_warnings()], [[3], PackedStringArray()])
	side.free()
	check_eq(Towns.arms(network), [3])
	check_warning(network, "Off has no junction to override within its reach")
	marker.reach = 900
	check_eq([Towns.arms(network), network.get_warnings()], [[], PackedStringArray()])
