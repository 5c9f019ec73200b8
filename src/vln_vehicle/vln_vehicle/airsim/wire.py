"""AirSim's structures, and how each fork puts them on the wire. Client and server share this."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vln_core.frames import Matrix, Point, Pose, matrix_of, quaternion_of, swap_ned, yaw_of

SCENE, DEPTH_PLANAR, DEPTH_PERSPECTIVE, DEPTH_VIS, SEGMENTATION = 0, 1, 2, 3, 5  # image types
FLOATS = DEPTH_PLANAR, DEPTH_PERSPECTIVE
DEPTH_VIS_RANGE = 100.0  # metres at white
Struct = dict[str, Any]

# Fields in the order that arrays have them. `field:Struct` nests.
_STRUCTS = {
    "Vector": "x_val y_val z_val",
    "Quaternion": "w_val x_val y_val z_val",
    "Pose": "position:Vector orientation:Quaternion",
    "ImageRequest": "camera_name image_type pixels_as_float compress",
    "ImageResponse": "image_data_uint8 image_data_float camera_position:Vector camera_name "
    "camera_orientation:Quaternion time_stamp message pixels_as_float compress "
    "width height image_type",
    "CameraInfo": "pose:Pose fov proj_mat:Matrix",
    "Matrix": "matrix",
    "YawMode": "is_rate yaw_or_rate",
    "LidarData": "time_stamp point_cloud pose:Pose segmentation",
    "CosysLidarData": "time_stamp point_cloud groundtruth pose:Pose",
    "CollisionInfo": "has_collided penetration_depth time_stamp normal:Vector impact_point:Vector "
    "position:Vector object_name object_id",
    "Kinematics": "position:Vector orientation:Quaternion linear_velocity:Vector "
    "angular_velocity:Vector linear_acceleration:Vector angular_acceleration:Vector",
    "GeoPoint": "latitude longitude altitude",
    "RCData": "timestamp pitch roll throttle yaw left_z right_z switches vendor_id is_initialized "
    "is_valid",
    "MultirotorState": "collision:CollisionInfo kinematics_estimated:Kinematics "
    "gps_location:GeoPoint timestamp landed_state rc_data:RCData",
}
_FIELDS = {
    name: dict(field.partition(":")[::2] for field in fields.split())
    for name, fields in _STRUCTS.items()
}


@dataclass(frozen=True)
class Dialect:
    name: str
    version: int
    arrays: bool = False  # structures are arrays, not maps
    external: bool = True  # camera calls end with an `external` argument
    bgr: bool = True
    annotations: bool = False  # image requests and responses end with `annotation_name`
    lidar: str = "LidarData"

    def pack(self, struct: str, values: Struct) -> Any:
        """Fields that `values` lacks are zero."""
        packed = {
            field: self.pack(inner, values.get(field, {})) if inner else values.get(field, 0)
            for field, inner in _FIELDS[struct].items()
        }
        if self.annotations and struct.startswith("Image"):
            packed["annotation_name"] = ""
        return list(packed.values()) if self.arrays else packed

    def unpack(self, struct: str, packed: Any) -> Struct:
        fields = _FIELDS[struct]
        values = dict(zip(fields, packed, strict=False)) if self.arrays else packed
        return {
            field: self.unpack(inner, values[field]) if inner else values[field]
            for field, inner in fields.items()
        }


AIRSIM = Dialect("airsim", version=1)  # and Colosseum up to 2.2
COLOSSEUM = Dialect("colosseum", version=1, arrays=True)
COSYS = Dialect(
    "cosys", version=4, external=False, bgr=False, annotations=True, lidar="CosysLidarData"
)
DIALECTS = {dialect.name: dialect for dialect in (AIRSIM, COLOSSEUM, COSYS)}


NED = np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]])  # swaps ENU and NED
FRD = np.diag([1, -1, -1])  # swaps forward-left-up and forward-right-down


def vector_to_ned(vector: Point) -> Struct:
    x, y, z = vector
    return {"x_val": y, "y_val": x, "z_val": -z}


def vector_from_ned(vector: Struct) -> Point:
    return float(vector["y_val"]), float(vector["x_val"]), -float(vector["z_val"])


def rotation_from_ned(orientation: Struct) -> Matrix:
    w, x, y, z = orientation.values()
    return matrix_of(w + z, x + y, x - y, w - z)  # NED @ its own matrix @ FRD


def to_ned(pose: Pose, pitch: float = 0.0) -> Struct:
    turn = quaternion_of(swap_ned(pose).yaw, -pitch)
    orientation = dict(zip(_FIELDS["Quaternion"], turn, strict=True))
    return {"position": vector_to_ned(pose.position), "orientation": orientation}


def from_ned(position: Struct, orientation: Struct) -> Pose:
    x, y, z = map(float, position.values())
    return swap_ned(Pose(x, y, z, yaw_of(*orientation.values())))
