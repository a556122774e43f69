extends Node3D
## A road that shapes its mountain. Space shows the ground as it was.

const FIR: PackedScene = preload("res://common/props/fir.tscn")
const TREE_TRIES: int = 900
## From the middle of a road or the stream to the nearest tree.
const CLEARING: float = 17.0

@onready var _terrain: SplineTerrain = $SplineTerrain
@onready var _works: Node3D = $Works


func _ready() -> void:
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = 7
	var woods: FastNoiseLite = FastNoiseLite.new()
	var map: HeightMapShape3D = ($Mountain/Map as CollisionShape3D).shape
	var heights: PackedFloat32Array = map.map_data
	var middle: float = (map.map_width - 1) / 2.0
	for attempt: int in TREE_TRIES:
		var cell: Vector2i = Vector2i(random.randi(), random.randi()).abs() % map.map_width
		var at: Vector3 = Vector3(cell.x - middle, 0.0, cell.y - middle)
		at.y = heights[cell.y * map.map_width + cell.x] - 0.3
		if woods.get_noise_2d(at.x * 2.0, at.z * 2.0) > 0.0 and _is_clear(at):
			var tree: Node3D = FIR.instantiate()
			tree.position = at
			tree.scale = Vector3.ONE * random.randf_range(1.5, 2.4)
			add_child(tree)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		show_before(_works.visible)


func show_before(is_before: bool) -> void:
	_works.visible = not is_before
	if is_before:
		_terrain.restore()
	else:
		_terrain.apply()


func _is_clear(at: Vector3) -> bool:
	for spline: MeshSpline in _works.find_children("*", "MeshSpline"):
		if spline.sample(spline.get_closest_distance(at)).origin.distance_to(at) < CLEARING:
			return false
	return true
