extends Node3D
## Lays track under the mouse. The rails are one mirrored layer of a MeshSpline's style, and the
## sleepers and the cart are placed by its sample().

## Points this far apart smooth out a shaky hand.
const POINT_SPACING: float = 1.5
const SLEEPER_SPACING: float = 0.5
const RAIL_TOP: float = 0.352
const CART_LENGTH: float = 1.5
const CART_SPEED: float = 2.0
## The ground is picked no further away, because near the horizon a pixel is many metres.
const REACH: float = 40.0

## The points behind the one that follows the mouse. Empty between drags.
var _laid: PackedVector3Array = []
var _cart_distance: float = 0.0
var _cart_velocity: float = CART_SPEED

@onready var _camera: Camera3D = $Camera
@onready var _track: MeshSpline = $Track
@onready var _sleepers: MultiMeshInstance3D = $Track/Sleepers
@onready var _cart: Node3D = $Track/Cart


func _ready() -> void:
	_track.rebuilt.connect(_place_sleepers)
	_place_sleepers()


func _process(delta: float) -> void:
	var first: float = minf(CART_LENGTH, _track.get_length()) / 2.0
	var last: float = _track.get_length() - first
	_cart_distance = clampf(_cart_distance + _cart_velocity * delta, first, last)
	if _cart_distance == first:
		_cart_velocity = CART_SPEED
	elif _cart_distance == last:
		_cart_velocity = -CART_SPEED
	_cart.transform = _track.sample(_cart_distance).translated_local(Vector3.UP * RAIL_TOP)


func _unhandled_input(event: InputEvent) -> void:
	var mouse: InputEventMouse = event as InputEventMouse
	if not mouse:
		return
	if not mouse.button_mask & MOUSE_BUTTON_MASK_LEFT:
		_laid.clear()
		return
	var eye: Vector3 = _camera.global_position
	var hit: Variant = Plane.PLANE_XZ.intersects_ray(
		eye, _camera.project_ray_normal(mouse.position)
	)
	if hit != null and eye.distance_to(hit) < REACH:
		_lay_to(_track.to_local(hit))


func _lay_to(target: Vector3) -> void:
	if _laid.is_empty():
		var extends_track: bool = target.distance_to(_track.points[-1]) < POINT_SPACING
		_laid = _track.points.slice(0, -1) if extends_track else PackedVector3Array([target])
	# The last leg keeps some length, or the end of the track would whip about.
	while _laid[-1].distance_to(target) > 1.5 * POINT_SPACING:
		_laid.append(_laid[-1].move_toward(target, POINT_SPACING))
	if _laid[-1].distance_to(target) >= 0.5 * POINT_SPACING:
		_track.points = _laid + PackedVector3Array([target])


func _place_sleepers() -> void:
	var sleepers: MultiMesh = _sleepers.multimesh
	sleepers.instance_count = floori(_track.get_length() / SLEEPER_SPACING)
	for index: int in sleepers.instance_count:
		sleepers.set_instance_transform(index, _track.sample((index + 0.5) * SLEEPER_SPACING))
