/* What a kernel may use, on amdgcn and on the host. There, each work-item is a thread: see host.c. */
#include <stdint.h>

#define GROUP 128u /* work-items in a group: more than one wave of either size */

#ifdef __AMDGCN__
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"), amdgpu_flat_work_group_size(GROUP, GROUP))) void
#define GLOBAL __attribute__((address_space(1)))
#define SHARED static __attribute__((address_space(3), loader_uninitialized))
#define FEW_REGISTERS __attribute__((amdgpu_num_vgpr(16)))
#define ITEM(axis) __builtin_amdgcn_workitem_id_##axis()
#define GROUP_ID(axis) __builtin_amdgcn_workgroup_id_##axis()
#define GROUP_SIZE(axis) ((uint32_t)__builtin_amdgcn_workgroup_size_##axis())
static inline __attribute__((always_inline)) void barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#else
#define KERNEL void
#define GLOBAL
#define SHARED static
#define FEW_REGISTERS
struct Axes {
  uint32_t x, y;
};
extern _Thread_local struct Axes item;
extern struct Axes group_id, group_size;
#define ITEM(axis) item.axis
#define GROUP_ID(axis) group_id.axis
#define GROUP_SIZE(axis) group_size.axis
void barrier(void);
#endif

#define INDEX (GROUP_ID(x) * GROUP + ITEM(x))
#define ROLLED _Pragma("clang loop unroll(disable)")
#define UNROLLED _Pragma("clang loop unroll(full)")
