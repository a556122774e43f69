@tool
extends "res://tests/support/suite.gd"
## A program written against a release keeps working.

const Api := preload("api.gd")


func test_all_that_was_promised_is_still_there() -> void:
	var promised := Api.promised()
	check("class PipeSpline extends MeshInstance3D" in promised, "the listing is empty")
	for line: String in Api.broken(promised, Api.current()):
		check(false, "removed or changed: " + line)


func test_the_listing_has_each_kind_of_member_and_nothing_private() -> void:
	var current := Api.current()
	for line in [
		"property PipeSpline.radius: float = 0.1",
		"method MeshSpline.get_closest_distance(Vector3; float = -1.0; float = 50.0) -> float",
		"method MeshSpline.get_chunk_meshes() -> Array[ArrayMesh]",
		"method SplineMesher.build(SplineStyle; PackedVector3Array) -> ArrayMesh static",
		"signal PipeSpline.rebuilt()",
		"constant PipeSpline.CORNER_ARC = 1",
		"setting splineworks/limits/max_points: int = 1000000",
		"preset res://addons/splineworks/presets/styles/road.tres: SplineStyle",
	]:
		check(line in current, line)
	check_eq(Array(current).filter(func(line): return "._" in line or "Watcher" in line), [])


func test_additions_pass_and_any_removal_fails() -> void:
	var current := Api.current()
	check_eq(Api.broken(current.slice(1), current), [])
	for index in range(0, current.size(), 37):
		var offered := current.slice(0, index) + current.slice(index + 1)
		check_eq(Api.broken(current, offered), [current[index]])


func test_changes_fail() -> void:
	for change in [
		["class A extends Node3D", "class A extends Node"],
		["property A.b: float = 0.1", "property A.b: float = 0.15"],
		["property A.b: float = 1", "property A.b: int = 1"],
		["constant A.B = 1", "constant A.B = 10"],
		["signal A.b()", "signal A.b(int)"],
		["method A.b() -> int", "method A.b() -> float"],
		["method A.b() -> int static", "method A.b() -> int"],
		["method A.b(int) -> int", "method A.b(int; int) -> int"],
		["method A.b(int) -> int", "method A.b(float; int = 0) -> int"],
		["method A.b(int = 1) -> int", "method A.b(int = 2) -> int"],
		["method A.b(int = 1) -> int", "method A.b(int) -> int"],
		["method A.b(int = 1) -> int", "method A.b() -> int"],
	]:
		check_eq(Api.broken([change[0]], [change[1]]), [change[0]], change[1])


func test_a_method_may_gain_optional_arguments() -> void:
	var offered := ["method A.b(int = 1; Vector2 = Vector2(0, 1)) -> int"]
	check_eq(Api.broken(["method A.b() -> int", "method A.b(int = 1) -> int"], offered), [])
