@tool
extends RefCounted
## Makes a new layer of each class, set up so that it shows something at once.

const Copies := preload("copies.gd")
const Presets := preload("../presets.gd")

## Every layer class, with its tooltip in the Add Layer menu.
const TIPS: Dictionary[String, String] = {
	"SplineRoad": "A strip as wide as the spline.",
	"SplineSweep": "A cross-section drawn along the path. It starts as a kerb on each edge.",
	"SplineTiles": "Models repeated along the path. It starts as a fence on the left edge.",
	"SplineDeform": "One model bent along the path.",
	"SplineArea": "Fills a closed spline: a floor, a pond, a car park.",
	"SplineMarkings": "The lines between a road's lanes, and at its junctions.",
	"SplineGround": "Cuts and fills the terrain of the scene's SplineTerrain to fit.",
}


static func layer(type: String) -> Resource:
	var made := _unnamed(type)
	made.resource_name = type.trim_prefix("Spline")
	return made


static func _unnamed(type: String) -> Resource:
	match type:
		"SplineRoad":
			return _first_layer("styles/road.tres")
		"SplineArea":
			return _first_layer("styles/paved_yard.tres")
		"SplineGround":
			return SplineGround.new()
		"SplineMarkings":
			var markings := SplineMarkings.new()
			markings.material = Presets.get_preset("materials/road_paint.tres")
			return markings
		"SplineSweep":
			var sweep := SplineSweep.new()
			sweep.profile = Copies.unique(Presets.get_preset("profiles/kerb.tres"))
			sweep.material = Presets.get_preset("materials/concrete.tres")
			sweep.across = 0.0
			sweep.mirror = true
			return sweep
		"SplineTiles":
			var tiles: SplineTiles = _first_layer("styles/fence.tres")
			tiles.keep_lengths = true
			tiles.own_line = true
			tiles.across = 0.0
			return tiles
	var deform := SplineDeform.new()
	deform.template = Presets.get_preset("models/fence_rails.tscn")
	return deform


static func _first_layer(preset: String) -> Resource:
	return Copies.unique((Presets.get_preset(preset) as SplineStyle).layers[0])
