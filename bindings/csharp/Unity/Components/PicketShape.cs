using System;
using UnityEngine;

namespace Picket.Components
{
    /// <summary>
    /// The base of obstacles and areas: an upright box or cylinder, centred on its object, which may move freely.
    /// </summary>
    public abstract class PicketShape : PicketPart
    {
        [Tooltip("A cylinder's diameter is the size along x.")]
        public bool cylinder;
        [Tooltip("It is scaled with the object.")]
        public Vector3 size = Vector3.one;

        [NonSerialized] Vector3 placed;
        [NonSerialized] float placedYaw;
        [NonSerialized] string madeAs;

        internal override Stage Order => Stage.Level;

        internal Vector3 Size
        {
            get
            {
                Vector3 scaled = Vector3.Scale(size, transform.lossyScale);
                return new Vector3(Math.Abs(scaled.x), Math.Abs(scaled.y), Math.Abs(scaled.z));
            }
        }

        internal Vector3 Foot => transform.position - Vector3.up * (Size.y / 2);
        internal float Width => cylinder ? 0 : Size.x;
        internal float Depth => cylinder ? 0 : Size.z;
        internal float Radius => cylinder ? Size.x / 2 : 0;

        // A text that changes when its counterpart has to be made again.
        internal virtual string Settings => $"{cylinder} {(Vec3)Size}";

        internal abstract ulong Create();
        internal abstract void Place();

        internal override void Apply()
        {
            if (Id != 0 && Settings == madeAs) return;
            if (Id != 0) Leave();
            Id = 0;
            Id = Create();
            Note();
        }

        void Note()
        {
            madeAs = Settings;
            placed = transform.position;
            placedYaw = transform.eulerAngles.y;
        }

        internal void MoveTo(Vec3 foot, float facing)
        {
            Vector3 angles = transform.eulerAngles;
            transform.position = foot + Vector3.up * (Size.y / 2);
            transform.rotation = Quaternion.Euler(angles.x, World.Axes.YawOf(facing), angles.z);
            Note();
        }

        internal override void BeforeStep(float dt)
        {
            if (transform.position == placed && transform.eulerAngles.y == placedYaw) return;
            placed = transform.position;
            placedYaw = transform.eulerAngles.y;
            Place();
        }

        protected void OnDrawGizmos()
        {
            Gizmos.color = this is PicketObstacle ? Color.red : Color.green;
            float yaw = transform.eulerAngles.y;
            Vector3 right = Figures.Way(yaw + 90) * (Size.x / 2), ahead = Figures.Way(yaw) * (Size.z / 2);
            foreach (Vector3 at in new[] { Foot, Foot + Vector3.up * Size.y })
                if (cylinder)
                    Figures.Sector(at, yaw, 360, Radius);
                else
                    Figures.Loop(at - right - ahead, at + right - ahead, at + right + ahead, at - right + ahead);
        }
    }
}
