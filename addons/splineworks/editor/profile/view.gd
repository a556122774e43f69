@tool
extends RefCounted
## Maps a profile's metres, with y up, to pixels.

const SMALLEST_CELL_PIXELS := 10.0
const FLIP_Y := Vector2(1, -1)
## The fraction of the canvas that a fitted profile fills, which leaves room for the labels.
const FIT_FRACTION := 0.72
## In metres. Keeps a flat profile from dividing by zero.
const MIN_EXTENT := 0.001
const MIN_PIXELS_PER_METRE := 0.01
const MAX_PIXELS_PER_METRE := 1e6

var centre := Vector2.ZERO
var pixels_per_metre := 200.0
var size := Vector2.ONE


func to_pixels(position: Vector2) -> Vector2:
	return size / 2.0 + (position - centre) * FLIP_Y * pixels_per_metre


func to_metres(pixel: Vector2) -> Vector2:
	return centre + (pixel - size / 2.0) * FLIP_Y / pixels_per_metre


func fit(box: Rect2) -> void:
	var extent := box.size.maxf(MIN_EXTENT) if box.size != Vector2.ZERO else Vector2.ONE
	var scales := size * FIT_FRACTION / extent
	centre = box.get_center()
	pixels_per_metre = maxf(minf(scales.x, scales.y), MIN_PIXELS_PER_METRE)


func zoom(factor: float, about: Vector2) -> void:
	var anchor := to_metres(about)
	pixels_per_metre = clampf(pixels_per_metre * factor, MIN_PIXELS_PER_METRE, MAX_PIXELS_PER_METRE)
	centre += anchor - to_metres(about)


## The side of a grid cell in metres: 1, 2 or 5 times a power of ten.
func grid_step() -> float:
	var min_step := SMALLEST_CELL_PIXELS * EditorInterface.get_editor_scale() / pixels_per_metre
	var power := pow(10.0, floorf(log(min_step) / log(10.0)))
	for multiple: float in [1.0, 2.0, 5.0]:
		if power * multiple >= min_step:
			return power * multiple
	return power * 10.0
