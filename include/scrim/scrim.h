/** The public interface, less the libraries that are linked apart: the journal and those for grids. */
#ifndef SCRIM_H
#define SCRIM_H

#include "scrim/author.h"
#include "scrim/document.h"
#include "scrim/extract.h"
#include "scrim/flatten.h"
#include "scrim/gltf.h"
#include "scrim/layer.h"
#include "scrim/physics.h"
#include "scrim/player.h"
#include "scrim/prim.h"
#include "scrim/sim.h"
#include "scrim/world.h"

#endif
