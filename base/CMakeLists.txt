natgrad_library(natgrad_base .)
target_link_libraries(natgrad_base PUBLIC absl::status absl::statusor absl::strings)
