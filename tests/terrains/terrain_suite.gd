@tool
extends "res://tests/support/suite.gd"
## What must hold on any addon's terrain. A suite says how to make and read one.

const Lands := preload("res://tests/support/lands.gd")
const TUNNEL: Array[Vector3] = [Vector3(-20, -9, 0), Vector3(20, -9, 0)]

var terrain: Node3D


## Adds the terrain, with `Lands.hills` round the origin and some foliage on the road.
func make() -> void:
	pass


## By the addon's own call.
func height_at(_at: Vector3) -> float:
	return NAN


## Heights, paint and foliage.
func contents() -> Array:
	return []


## A dictionary of `texture`, `is_hole` and `has_foliage`.
func surface_at(_at: Vector3) -> Dictionary:
	return {}


## Of one vertex, as a script would.
func set_height(_at: Vector3, _height: float) -> void:
	pass


func _shape(road: MeshSpline) -> SplineTerrain:
	var keeper: SplineTerrain = add(Lands.keeper(terrain))
	add(road)
	await frames(3)
	check_eq(keeper.get_warnings(), [])
	return keeper


func test_a_banked_road_is_stamped_painted_and_taken_back() -> void:
	await make()
	var own_ground := contents()
	var place := Lands.WINDING[1]
	check_eq(surface_at(place), {texture = 0, is_hole = false, has_foliage = true})
	var road := Lands.road(Lands.WINDING, {texture = 2})
	road.point_banks = [0.25, 0.25, -0.25, -0.25]
	await _shape(road)
	var depths := Lands.depths(road, height_at)
	check(depths.x > 0 and depths.y < 0.2, str(depths))
	check_eq(surface_at(place), {texture = 2, is_hole = false, has_foliage = false})
	var stamped := contents()
	for z in [30, 0]:
		road.position.z = z
		await frames(2)
		check_eq(contents() == stamped, z == 0)
	road.free()
	await frames(2)
	check(contents() == own_ground)


func test_a_tunnels_holes_are_taken_back() -> void:
	await make()
	var own_ground := contents()
	var keeper := await _shape(Lands.road(TUNNEL, {mode = SplineGround.MODE_TUNNEL}))
	check_eq([0, 19].map(func(x): return surface_at(Vector3(x, 0, 0)).is_hole), [false, true])
	keeper.restore()
	check(contents() == own_ground)


func test_a_height_that_a_script_writes_is_the_users_own() -> void:
	await make()
	var keeper := await _shape(Lands.road())
	var place := Lands.WINDING[1]
	for dig in range(1, 31):
		set_height(place, -0.125 * dig)
		await frames(2)
		check_near(height_at(place), -0.05, 0.02)
	keeper.restore()
	check_eq(height_at(place), -3.75)
	check_near(height_at(place + Vector3.RIGHT), Lands.hills(place.x + 1, place.z))


func test_a_road_is_draped_with_no_dents_and_does_not_creep() -> void:
	await make()
	var road := Lands.road([Vector3(-40.004, 0, 3.996), Vector3(39.996, 0, 3.996)])
	road.terrain_mode = MeshSpline.TERRAIN_NODE
	road.terrain_node = terrain
	var keeper := await _shape(road)
	for corner in road.mesh.get_faces():
		check_near(corner.y, Lands.hills(corner.x, corner.z), 0.01)
	var first := [mesh_bytes(road.mesh), contents()]
	for turn in 3:
		road.rebuild()
		keeper.apply()
	check(first == [mesh_bytes(road.mesh), contents()])


func test_a_click_finds_the_ground() -> void:
	await make()
	var hit := SplineTerrain._cast(terrain, Vector3(-90, 60, 40), Vector3(90, -60, -20))
	check_near(hit[0].y, Lands.hills(hit[0].x, hit[0].z), 0.01)
	check_near(Lands.height_of(terrain, Vector3(9, 0, 4)), Lands.hills(9, 4), 1e-3)
