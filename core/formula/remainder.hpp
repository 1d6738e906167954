// Bounds how far a perturbed step is from its linear part. The graphs here are those of PerturbedStep::deltas.
#pragma once

#include "formula/perturbation.hpp"

namespace escapade {

// Gives the node that `id` becomes where the deltas are 0.
NodeId on_the_reference(Graph& graph, NodeId id);

// Gives bounds on the sizes of both parts of `next` minus its derivatives on the reference applied to the deltas. They
// hold while neither part of delta exceeds `radius` and neither part of dc `c_radius`, and are convex in both.
ComplexNode remainder_bound(Graph& graph, ComplexNode next, NodeId radius, NodeId c_radius);

}  // namespace escapade
