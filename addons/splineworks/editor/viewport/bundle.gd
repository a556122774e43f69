@tool
extends RefCounted
## Where the pipes of a bundle lie. A single pipe is a bundle of one.


## The direction of the row, across a frame of the path.
static func row_direction(pipe: PipeSpline, frame: Transform3D) -> Vector3:
	var angle := pipe.parallel_angle if pipe.parallel_count > 1 else 0.0
	return frame.basis.x * cos(angle) + frame.basis.y * sin(angle)


## The direction perpendicular to the row, in which no neighbouring pipe is in the way.
static func row_normal(pipe: PipeSpline, frame: Transform3D) -> Vector3:
	return frame.basis.z.cross(row_direction(pipe, frame))


## The centre of the middle pipe, or of one of the middle two.
static func middle(pipe: PipeSpline, frame: Transform3D) -> Vector3:
	var offset := pipe.parallel_spacing / 2.0 if pipe.parallel_count % 2 == 0 else 0.0
	return frame.origin + row_direction(pipe, frame) * offset


## The distance from the path to the centre of an outermost pipe.
static func half_width(pipe: PipeSpline) -> float:
	return pipe.parallel_spacing * (pipe.parallel_count - 1) / 2.0


## How far the pipes' centres extend towards a surface, taking `parallel_angle` from the horizontal.
static func extent_towards(pipe: PipeSpline, normal: Vector3) -> float:
	var rise := minf(absf(normal.y), 1.0)
	var angle := pipe.parallel_angle
	return half_width(pipe) * (absf(sin(angle)) * rise + absf(cos(angle)) * sqrt(1.0 - rise * rise))
