extends Node3D
## A car on a road that lies on hills. It steers by the road's sample() until an arrow key is
## pressed.

const CRUISING_SPEED: float = 13.0
const ENGINE_FORCE: float = 700.0
const FULL_LOCK: float = 0.45
const STEERING_RATE: float = 2.0
const LOOK_AHEAD: float = 8.0
## The middle of the right-hand lane.
const LANE: float = 0.72
const START: float = 270.0
const TREE_TRIES: int = 1500

var _distance: float = START
var _user_drives: bool = false

@onready var _road: MeshSpline = $Road
@onready var _footpath: MeshSpline = $Footpath
@onready var _car: VehicleBody3D = $Car
@onready var _chase_camera: Camera3D = $ChaseCamera
@onready var _hills: StaticBody3D = $Hills
@onready var _water: Node3D = $Water
@onready var _trees: MultiMeshInstance3D = $Trees


func _ready() -> void:
	_plant_trees()
	_put_car_on_road()


func _physics_process(delta: float) -> void:
	_distance = _road.get_closest_distance(_road.to_local(_car.position), _distance, 20.0)
	var keys: Vector2 = Input.get_vector("ui_right", "ui_left", "ui_down", "ui_up")
	if keys != Vector2.ZERO and not _user_drives:
		_user_drives = true
		_chase_camera.make_current()
	var controls: Vector2 = keys if _user_drives else _autopilot()
	_car.steering = move_toward(_car.steering, controls.x * FULL_LOCK, STEERING_RATE * delta)
	_car.engine_force = controls.y * ENGINE_FORCE
	if Input.is_action_just_pressed("ui_accept") or _car.position.y < _water.position.y:
		_put_car_on_road()

	var behind: Vector3 = _car.position - _car.basis.z * 8.0 + Vector3.UP * 3.5
	var eye: Vector3 = _chase_camera.position.lerp(behind, 5.0 * delta)
	_chase_camera.look_at_from_position(eye, _car.position + Vector3.UP)


## Steering to the left, and throttle, each from -1 to 1.
func _autopilot() -> Vector2:
	var ahead: Vector3 = _road.to_global(_road.sample_across(_distance + LOOK_AHEAD, LANE))
	var target: Vector3 = _car.to_local(ahead)
	var turn: float = atan2(target.x, target.z) / FULL_LOCK
	return Vector2(turn, CRUISING_SPEED - _car.linear_velocity.length()).clampf(-1.0, 1.0)


func _put_car_on_road() -> void:
	var frame: Transform3D = _road.sample(_distance)
	frame.origin = _road.sample_across(_distance, LANE) + frame.basis.y * 0.8
	# A vehicle drives along +Z, and a path runs along -Z.
	_car.transform = _road.transform * frame.rotated_local(Vector3.UP, PI)
	_car.linear_velocity = Vector3.ZERO
	_car.angular_velocity = Vector3.ZERO


func _plant_trees() -> void:
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = 3
	var woods: FastNoiseLite = FastNoiseLite.new()
	var trees: MultiMesh = _trees.multimesh
	trees.instance_count = TREE_TRIES
	var count: int = 0
	for attempt: int in TREE_TRIES:
		var at: Vector3 = Vector3(random.randf_range(-190, 190), 0, random.randf_range(-220, 25))
		at.y = _hills.call("get_height", at)
		var is_clear: bool = _gap(_road, at) > 13.0 and _gap(_footpath, at) > 4.5
		var is_dry: bool = at.y > _water.position.y + 2.0
		if is_clear and is_dry and woods.get_noise_2d(at.x * 2.0, at.z * 2.0) > 0.05:
			var size: Basis = Basis.from_scale(Vector3.ONE * random.randf_range(0.6, 1.2))
			trees.set_instance_transform(
				count, Transform3D(size, at).translated_local(Vector3.UP * 3)
			)
			trees.set_instance_color(
				count, Color.from_hsv(random.randf_range(0.27, 0.38), 0.5, 0.34)
			)
			count += 1
	trees.visible_instance_count = count


func _gap(spline: MeshSpline, at: Vector3) -> float:
	var local: Vector3 = spline.to_local(at)
	return local.distance_to(spline.sample(spline.get_closest_distance(local)).origin)
