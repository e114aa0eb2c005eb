// The compiled part of fmt: its functions, and those of its templates that our code refers to.
#include <fmt/format-inl.h>

static_assert(FMT_VERSION / 10000 == 9, "PLIMSOLL_STATIC needs fmt 9");

namespace fmt::detail {

template char decimal_point_impl<char>(locale_ref);
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template std::locale locale_ref::get<std::locale>() const;
template dragonbox::decimal_fp<double> dragonbox::to_decimal<double>(double) noexcept;
template dragonbox::decimal_fp<float> dragonbox::to_decimal<float>(float) noexcept;

}  // namespace fmt::detail
