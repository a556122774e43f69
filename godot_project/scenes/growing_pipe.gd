extends Node3D
## Grows pipes from a script, like the old screen saver. Each takes a random walk through a grid,
## and is then revealed by animating its trim_end.

const GRID: Vector3i = Vector3i(11, 6, 7)
const CELL: float = 0.7
const STRAIGHTS: int = 22
const GROW_SECONDS: float = 8.0
const REST_SECONDS: float = 2.0
const DIRECTIONS: Array[Vector3i] = [
	Vector3i.LEFT, Vector3i.RIGHT, Vector3i.UP, Vector3i.DOWN, Vector3i.FORWARD, Vector3i.BACK
]

## One pipe grows for each.
@export var materials: Array[Material] = []
@export var random_seed: int = 3

var _random: RandomNumberGenerator = RandomNumberGenerator.new()
var _pipes: Array[PipeSpline] = []
var _taken: Dictionary[Vector3i, bool] = {}


func _ready() -> void:
	_random.seed = random_seed
	for material: Material in materials:
		var pipe: PipeSpline = PipeSpline.new()
		pipe.radius = 0.12
		pipe.sides = 24
		pipe.corner_style = PipeSpline.CORNER_ARC
		pipe.corner_radius = 0.26
		pipe.material = material
		add_child(pipe)
		_pipes.append(pipe)
	_grow()


func _grow() -> void:
	_taken.clear()
	var tween: Tween = create_tween().set_parallel()
	for pipe: PipeSpline in _pipes:
		pipe.points = _walk()
		pipe.trim_end = 0.0
		tween.tween_property(pipe, "trim_end", 1.0, GROW_SECONDS)
	tween.chain().tween_callback(_grow).set_delay(REST_SECONDS)


## The corners of a walk that rises out of the floor and keeps clear of every other.
func _walk() -> PackedVector3Array:
	var cell: Vector3i = _pick_start()
	var corners: PackedVector3Array = [_place(cell) * Vector3(1, 0, 1)]
	var direction: Vector3i = Vector3i.UP
	for straight: int in STRAIGHTS:
		for step: int in _random.randi_range(2, 4):
			if _is_free(cell + direction):
				cell += direction
				_taken[cell] = true
		corners.append(_place(cell))
		var turns: Array[Vector3i] = []
		for turn: Vector3i in DIRECTIONS:
			if turn != direction and _is_free(cell + turn):
				turns.append(turn)
		if turns.is_empty():
			break
		direction = turns[_random.randi() % turns.size()]
	return corners


func _pick_start() -> Vector3i:
	var free: Array[Vector3i] = []
	for x: int in GRID.x:
		for z: int in GRID.z:
			if _is_free(Vector3i(x, 0, z)):
				free.append(Vector3i(x, 0, z))
	var cell: Vector3i = free[_random.randi() % free.size()]
	_taken[cell] = true
	return cell


func _is_free(cell: Vector3i) -> bool:
	return cell == cell.clamp(Vector3i.ZERO, GRID - Vector3i.ONE) and cell not in _taken


func _place(cell: Vector3i) -> Vector3:
	return (Vector3(cell) + Vector3(0.5 - GRID.x / 2.0, 1.0, 0.5 - GRID.z / 2.0)) * CELL
