-- Follows a curve of speed against height that ends at a walking pace, and cuts the engine on contact.
local BRAKING, FINAL_SPEED, GAIN = 1.2, 0.6, 1.2
local FLARE = 2 -- metres that are flown at the final speed
local landed, last_climb = false, 0

function on_tick()
  if inputs.contact > 0 and not landed then
    landed = true
    scrim.emit("touchdown", string.format("%.2f m/s", -last_climb))
  end
  local above = math.max(inputs.range - FLARE, 0)
  local wanted = -math.sqrt(FINAL_SPEED ^ 2 + 2 * BRAKING * above)
  local acceleration = GAIN * (wanted - inputs.climb) + (above > 0 and BRAKING or 0)
  outputs.throttle = landed and 0 or inputs.mass * (inputs.gravity + acceleration) / inputs.full_thrust
  last_climb = inputs.climb
end
