// Every filter. filter.hpp states what they have in common.
#pragma once

#include <filterlib/blocked_bloom.hpp>
#include <filterlib/classic_bloom.hpp>
#include <filterlib/counting_bloom.hpp>
#include <filterlib/cuckoo_filter.hpp>
#include <filterlib/deletable_bloom.hpp>
#include <filterlib/fuse_filter.hpp>
#include <filterlib/scalable_bloom.hpp>
