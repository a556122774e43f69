// A sight glass with liquid flowing behind it.
shader_type spatial;

uniform vec3 liquid : source_color = vec3(0.05, 0.45, 0.85);
uniform vec3 glass : source_color = vec3(0.74, 0.8, 0.82);
/** In metres a second, where no PipeFlow feeds it. Negative runs backwards. */
uniform float speed = 1.5;
/** The distance from one ripple to the next, in metres. */
uniform float ripple_length : hint_range(0.05, 10.0) = 0.7;
uniform float glow : hint_range(0.0, 4.0) = 0.15;
/** The fraction of the length that is full, where no PipeFlow feeds it. A spline may have its own. */
uniform float fill : hint_range(0.0, 1.0) = 1.0;

group_uniforms set_by_pipe_flow;
/** Negative if no PipeFlow feeds the pipe. */
uniform int current_count = -1;
/** For each part that is wet: the distances from and to which it runs, and its speed. */
uniform vec3 currents[32];
group_uniforms;

varying vec2 along;
varying vec3 facing;

void vertex() {
	along = CUSTOM0.xy;
	facing = MODEL_NORMAL_MATRIX * NORMAL;
}

void fragment() {
	vec3 outward = normalize(facing);
	// How far behind the liquid's front this place is, and the liquid's velocity along the pipe.
	float behind = -1.0;
	float velocity = speed;
	if (current_count < 0 && fill > 0.0) {
		behind = fill >= 1.0 ? 1.0 : fill * along.x / max(along.y, 1e-6) - along.x;
	}
	for (int index = 0; index < current_count; index++) {
		vec3 current = currents[index];
		float way = sign(current.y - current.x);
		if ((along.x - current.x) * way >= 0.0 && (current.y - along.x) * way > behind) {
			behind = (current.y - along.x) * way;
			velocity = current.z * way;
		}
	}
	// The front runs ahead along the bottom of the pipe.
	behind -= 0.1 * outward.y;
	float wet = smoothstep(0.0, 0.02, behind);
	float foam = 1.0 - smoothstep(0.0, 0.12, behind);

	float phase = TAU * (along.x - velocity * TIME) / ripple_length;
	float swirl = sin(phase + 2.0 * outward.y + sin(0.37 * phase + 3.0 * (outward.x + outward.z)));
	// Ripples fade as they near a pixel in size, or they would shimmer.
	float ripple = smoothstep(0.2, 1.0, swirl) / (1.0 + TAU * fwidth(along.x) / ripple_length);

	vec3 flowing = mix(liquid, vec3(1.0), max(0.2 * ripple, 0.5 * foam)) * COLOR.rgb;
	float rim = pow(1.0 - clamp(dot(NORMAL, VIEW), 0.0, 1.0), 3.0);
	ALBEDO = mix(mix(0.6 * glass, flowing, wet), glass, 0.5 * rim);
	EMISSION = flowing * wet * glow;
	ROUGHNESS = 0.15;
}
