// Paint that never fights with the road just beneath it, however far away it is.
shader_type spatial;
render_mode skip_vertex_transform;

uniform vec3 colour : source_color = vec3(0.88, 0.87, 0.83);
// The fraction of its distance by which it is drawn nearer. What has more lies on top.
uniform float pull : hint_range(0.0, 0.01, 0.0005) = 0.002;

void vertex() {
	VERTEX = (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
	NORMAL = normalize(MODELVIEW_NORMAL_MATRIX * NORMAL);
	// Moved towards the eye, it covers the same pixels at a nearer depth. An orthographic view needs no help.
	if (PROJECTION_MATRIX[3][3] == 0.0) {
		VERTEX *= 1.0 - pull;
	}
}

void fragment() {
	ALBEDO = colour;
	ROUGHNESS = 0.8;
	SPECULAR = 0.25;
}
