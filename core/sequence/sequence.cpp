#include "sequence/sequence.hpp"
